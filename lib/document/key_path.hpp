#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "document/key.hpp"
#include "document/node.hpp"

namespace ml_task {

struct PathStep {
  std::string key;
  std::optional<std::size_t> index;
};

/// A place in a document, written `TaskRoleSpecs[0].Flavor`.
using KeyPath = std::vector<PathStep>;

std::optional<KeyPath> parse_key_path(std::string_view text);

/// The node at the path or, if there is none, the last one on the way.
const Node& nearest_node(const Node& document, const KeyPath& path);
/// What to point at for that node: a scalar itself, a collection's key, or an item's first key.
Span span_at(const Node& document, const KeyPath& path);

/// The table's entry for the path. Throws Error, with a suggestion, if there is none.
const Key& key_at(const Key& table, const KeyPath& path);

/// Puts `value` at the path and keeps everything around it. Missing mappings are made, and a list
/// may grow by one; throws Error otherwise. Keys match in any letter case.
void set_at(Node& document, const KeyPath& path, Node value);

}  // namespace ml_task
