#pragma once

#include <optional>
#include <vector>

#include "util/environment.hpp"
#include "util/files.hpp"
#include "util/text.hpp"

// Mounts for tasks on this machine, through bubblewrap. This is no security boundary: a task can
// read and write whatever its user can.

namespace ml_task::server {

struct Binding {
  Path source;
  Path target;
  bool read_only = false;
};

/// Nothing if it is not installed, or this machine does not let it make namespaces.
std::optional<Path> find_bubblewrap(const Variables& environment);

/// bubblewrap's options for a file system like the host's, but with the bindings. Nothing is made
/// on the host: each folder above a target is rebuilt in memory from its entries, so a file
/// created directly in such a folder does not last.
Strings sandbox_options(std::vector<Binding> bindings);

}  // namespace ml_task::server
