#pragma once

#include <optional>

#include "document/diagnostic.hpp"
#include "document/node.hpp"

// Parses the YAML of every kind of file. Start here: the other YAML files serve this function.

namespace ml_task {

/// Reads one YAML document, or reports why the source is not one. An empty source is a null node.
std::optional<Node> parse_yaml(const SourcePtr& source, Diagnostics& diagnostics);

}  // namespace ml_task
