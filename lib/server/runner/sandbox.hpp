#pragma once

#include <optional>
#include <vector>

#include "util/environment.hpp"
#include "util/files.hpp"
#include "util/text.hpp"

// Gives local tasks their mounts, through bubblewrap. This is not a security boundary: a task can
// read and write whatever its user can.

namespace ml_task::server {

struct Binding {
  Path source;
  Path target;
  bool read_only = false;
  /// If set, the target is a symbolic link to `source`, which is a path in the sandbox.
  bool is_link = false;
};

/// Returns nothing if it is not installed, or this machine does not let it make namespaces.
std::optional<Path> find_bubblewrap(const Variables& environment);

/// Returns bubblewrap's options for a view of the host's files, with the bindings added. No mount
/// point is created on the host. Instead, each folder above a target is rebuilt in memory, so a
/// file that a task creates directly in such a folder is lost.
Strings sandbox_options(std::vector<Binding> bindings);

}  // namespace ml_task::server
