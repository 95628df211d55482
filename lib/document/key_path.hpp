#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "document/key.hpp"
#include "document/node.hpp"

// Finds and sets the value at a path such as `TaskRoleSpecs[0].Flavor`.

namespace ml_task {

struct PathStep {
  std::string key;
  std::optional<std::size_t> index;
};

/// A place in a document, written `TaskRoleSpecs[0].Flavor`.
using KeyPath = std::vector<PathStep>;

/// Returns nothing if the text is not a path.
std::optional<KeyPath> parse_key_path(std::string_view text);

/// Returns the node at the path. If there is none, returns the last one on the way to it.
const Node& nearest_node(const Node& document, const KeyPath& path);
/// Returns where a diagnostic about the path should point: at a scalar itself, at the key of a
/// collection, or at the first key of a list's item.
Span span_at(const Node& document, const KeyPath& path);

/// Returns the table's key for the path. Throws Error, with a suggestion, if there is none.
const Key& key_at(const Key& table, const KeyPath& path);

/// Puts `value` at the path, and keeps everything around it. Keys match in any letter case. It
/// creates missing mappings, and may add one item to a list. Throws Error if more would be needed.
void set_at(Node& document, const KeyPath& path, Node value);

}  // namespace ml_task
