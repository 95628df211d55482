#pragma once

#include <string>

#include "document/node.hpp"
#include "util/json_fwd.hpp"

namespace ml_task {

/// Writes a mapping in the layout of the vendor's exports. Text is always quoted or in a block, so
/// every YAML reader gets the same text back.
std::string to_yaml(const Node& mapping);

/// Unquoted scalars become numbers and booleans where they look like them.
Json to_json(const Node& node);
Node from_json(const Json& value);

}  // namespace ml_task
