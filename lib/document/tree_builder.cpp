#include "document/tree_builder.hpp"

#include <algorithm>
#include <set>

#include "document/syntax_error.hpp"

namespace ml_task {
namespace {

constexpr std::size_t max_nesting = 64;
/// These two limit what aliases can expand to.
constexpr std::size_t max_nodes = 100'000;
constexpr std::size_t max_text_bytes = 8 * max_document_bytes;

/// Replaces each `<<` entry by the entries it names, except for keys that are already there.
void expand_merge_keys(Node& mapping) {
  if (mapping.find("<<") == nullptr) {
    return;
  }
  std::set<std::string> present;
  for (const Entry& entry : mapping.entries) {
    present.insert(entry.key);
  }
  for (Entry& entry : std::exchange(mapping.entries, {})) {
    if (entry.key != "<<") {
      mapping.entries.push_back(std::move(entry));
      continue;
    }
    const bool is_list = entry.value.kind == Node::Kind::List;
    const std::vector<Node> bases = is_list ? entry.value.items : std::vector{entry.value};
    for (const Node& base : bases) {
      if (base.kind != Node::Kind::Mapping) {
        throw SyntaxError(
            {.code = "syntax", .message = "`<<` can merge only mappings", .span = entry.key_span});
      }
      std::ranges::copy_if(base.entries, std::back_inserter(mapping.entries),
                           [&](const Entry& merged) { return !present.contains(merged.key); });
      for (const Entry& merged : base.entries) {
        present.insert(merged.key);
      }
    }
  }
}

}  // namespace

void TreeBuilder::add(Node&& node, AnchorId anchor) {
  count(node, node.span, open_.size());
  if (anchor != no_anchor) {
    count_copy(node, node.span, 0);
    anchors_[anchor] = node;
  }
  if (open_.empty()) {
    root_ = std::move(node);
    return;
  }
  OpenCollection& parent = open_.back();
  if (parent.expects_value && node.kind == Node::Kind::Null) {
    node.span = parent.node.entries.back().key_span;  // It has no text of its own to show.
  }
  parent.node.span.end = std::max(parent.node.span.end, node.span.end);
  if (parent.node.kind == Node::Kind::List) {
    parent.node.items.push_back(std::move(node));
  } else if (parent.expects_value) {
    parent.node.entries.back().value = std::move(node);
    parent.expects_value = false;
  } else {
    parent.node.entries.push_back({.key = std::move(node.text), .key_span = node.span});
    parent.expects_value = true;
  }
}

void TreeBuilder::add_alias(AnchorId anchor, const Span& place) {
  const auto target = anchors_.find(anchor);
  if (target == anchors_.end()) {  // The parser has seen the anchor, so its value is still open.
    throw SyntaxError({.code = "syntax",
                       .message = "this alias refers to a value that contains it",
                       .span = place});
  }
  count_copy(target->second, place, open_.size());
  add(Node(target->second), no_anchor);
}

void TreeBuilder::open(Node::Kind kind, const Span& place, AnchorId anchor) {
  open_.push_back({.node = {.kind = kind, .span = place}, .anchor = anchor});
  count(open_.back().node, place, open_.size());
}

void TreeBuilder::close() {
  OpenCollection closed = std::move(open_.back());
  open_.pop_back();
  expand_merge_keys(closed.node);
  add(std::move(closed.node), closed.anchor);
}

bool TreeBuilder::expects_key() const {
  return !open_.empty() && open_.back().node.kind == Node::Kind::Mapping &&
         !open_.back().expects_value;
}

Node TreeBuilder::take_root() {
  anchors_.clear();
  return std::exchange(root_, {});
}

/// Counts the node, without its children, against the limits.
void TreeBuilder::count(const Node& node, const Span& place, std::size_t depth) {
  if (depth > max_nesting) {
    throw SyntaxError({.code = too_large_code,
                       .message = "values are nested deeper than the limit of 64 levels",
                       .span = place});
  }
  ++nodes_;
  text_bytes_ += node.text.size();
  if (nodes_ > max_nodes || text_bytes_ > max_text_bytes) {
    throw SyntaxError({.code = too_large_code,
                       .message = "with its aliases expanded, the document is over the limit of "
                                  "100,000 values or 8 MiB",
                       .span = place});
  }
}

/// Counts the node and all that it holds, before a copy of it is made.
void TreeBuilder::count_copy(const Node& node, const Span& place, std::size_t depth) {
  count(node, place, depth);
  for (const Node& item : node.items) {
    count_copy(item, place, depth + 1);
  }
  for (const Entry& entry : node.entries) {
    text_bytes_ += entry.key.size();
    count_copy(entry.value, place, depth + 1);
  }
}

}  // namespace ml_task
