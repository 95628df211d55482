#pragma once

#include <functional>
#include <string_view>

#include "document/key.hpp"
#include "document/node.hpp"

// What filling in a template and checking for unfilled placeholders have in common.

namespace ml_task {

using ValueVisitor = std::function<void(const Key& key, Node& value)>;

/// Calls `visit` for the value of each known key that takes a scalar, and for each item of a list
/// of scalars. `key` is the key of `node`.
void visit_values(const Key& key, Node& node, const ValueVisitor& visit);

/// Returns whether the key's value is shell text.
bool is_command(const Key& key);

/// Returns the variable name that `text` starts with, or an empty string.
std::string_view name_at(std::string_view text);

}  // namespace ml_task
