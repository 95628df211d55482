#pragma once

#include <optional>

#include "document/diagnostic.hpp"
#include "document/node.hpp"

// The way into the YAML reader for every kind of file.

namespace ml_task {

/// Reads one YAML document, or reports why the source is not one. An empty source is a null node.
std::optional<Node> parse_yaml(const SourcePtr& source, Diagnostics& diagnostics);

}  // namespace ml_task
