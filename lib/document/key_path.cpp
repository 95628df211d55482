#include "document/key_path.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "util/error.hpp"

namespace ml_task {
namespace {

/// Makes an empty node a collection. Throws if it already holds something else.
void make_collection(Node& node, Node::Kind kind, const Span& span, const std::string& key) {
  if (node.kind == kind) {
    return;
  }
  if (!node.is_empty()) {
    throw Error(
        ErrorKind::Invalid,
        fmt::format("cannot set `{}`, because the file has something else in its place", key),
        "run `ml_task validate` on the file");
  }
  node = {.kind = kind, .span = span};
}

struct Reached {
  const Node* node = nullptr;
  const Entry* entry = nullptr;  ///< the one whose value `node` is, if any
};

Reached walk(const Node& document, const KeyPath& path) {
  Reached reached{.node = &document};
  for (const PathStep& step : path) {
    const Entry* const entry = reached.node->find(step.key);
    if (entry == nullptr) {
      break;
    }
    reached = {.node = &entry->value, .entry = entry};
    if (step.index) {
      if (*step.index >= entry->value.items.size()) {
        break;
      }
      reached = {.node = &entry->value.items[*step.index]};
    }
  }
  return reached;
}

}  // namespace

std::optional<KeyPath> parse_key_path(std::string_view text) {
  KeyPath path;
  for (const std::string& part : split(text, '.')) {
    const std::size_t bracket = part.find('[');
    PathStep step{.key = part.substr(0, bracket)};
    if (bracket != std::string::npos) {
      const auto index = parse_integer(part.substr(bracket + 1, part.size() - bracket - 2));
      if (!part.ends_with(']') || !index || *index < 0) {
        return std::nullopt;
      }
      step.index = *index;
    }
    if (!is_identifier(step.key)) {
      return std::nullopt;
    }
    path.push_back(std::move(step));
  }
  return path;
}

const Node& nearest_node(const Node& document, const KeyPath& path) {
  return *walk(document, path).node;
}

Span span_at(const Node& document, const KeyPath& path) {
  const auto [node, entry] = walk(document, path);
  if (node->kind == Node::Kind::Scalar) {
    return node->span;
  }
  if (entry != nullptr) {
    return entry->key_span;
  }
  return node->entries.empty() ? node->span : node->entries.front().key_span;
}

const Key& key_at(const Key& table, const KeyPath& path) {
  const Key* key = &table;
  for (const PathStep& step : path) {
    const Key* const member = key->member(step.key);
    if (member == nullptr) {
      const std::optional<std::string> suggestion = key->suggest_member(step.key);
      throw Error(ErrorKind::Invalid,
                  fmt::format("{} has no key `{}`",
                              key == &table ? "the " + key->name : "`" + key->name + "`", step.key),
                  suggestion ? fmt::format("the closest known key is `{}`", *suggestion) : "");
    }
    if (step.index && !member->is_list) {
      throw Error(ErrorKind::Invalid, fmt::format("`{}` is not a list", member->name));
    }
    if (!step.index && member->is_list && &step != &path.back()) {
      throw Error(ErrorKind::Invalid, fmt::format("`{}` is a list", member->name),
                  fmt::format("say which item, as in `{}[0]`", member->name));
    }
    key = member;
  }
  return *key;
}

void set_at(Node& document, const KeyPath& path, Node value) {
  Node* node = &document;
  for (const PathStep& step : path) {
    make_collection(*node, Node::Kind::Mapping, value.span, step.key);
    auto entry = std::ranges::find_if(node->entries, [&](const Entry& other) {
      return equal_ignoring_case(other.key, step.key);
    });
    if (entry == node->entries.end()) {
      entry = node->entries.insert(entry, {.key = step.key, .key_span = value.span});
    }
    node = &entry->value;
    if (step.index) {
      make_collection(*node, Node::Kind::List, value.span, step.key);
      if (*step.index > node->items.size()) {
        throw Error(
            ErrorKind::Invalid,
            fmt::format("cannot set `{}[{}]`, because the list has {}", step.key, *step.index,
                        count_of(static_cast<double>(node->items.size()), "item")),
            "items count from 0, and the next free number adds one");
      }
      node->items.resize(std::max(node->items.size(), *step.index + 1));
      node = &node->items[*step.index];
    }
  }
  *node = std::move(value);
}

}  // namespace ml_task
