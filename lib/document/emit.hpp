#pragma once

#include <string>

#include "document/node.hpp"
#include "util/json_fwd.hpp"

// Writes a tree as YAML, and converts it to and from JSON. yaml-cpp's writer is not used, because
// it leaves texts such as `yes` and `010` without quotes, and adds a line end to blocks.

namespace ml_task {

/// Writes a mapping in the layout of the vendor's exports. Text is always quoted or in a block, so
/// every YAML reader gets the same text back.
std::string to_yaml(const Node& mapping);

/// Returns the tree as JSON. A scalar without quotes becomes a number or a boolean if it is one.
Json to_json(const Node& node);
Node from_json(const Json& value);

}  // namespace ml_task
