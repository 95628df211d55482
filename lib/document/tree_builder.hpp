#pragma once

#include <cstddef>
#include <map>
#include <vector>

#include "document/node.hpp"

// Assembles a document's tree from its values, in the order in which they are written. yaml-cpp's
// own tree does not expand `<<`, has no limit on aliases, and makes a cycle of "&a [*a]".

namespace ml_task {

/// The number of an anchor (`&name`), counted from 1 in each document.
using AnchorId = std::size_t;
inline constexpr AnchorId no_anchor = 0;

/// Expands aliases and merge keys. Its methods throw SyntaxError for one that cannot be expanded,
/// and for a document that is too large or too deep.
class TreeBuilder {
 public:
  /// Adds a complete value to the innermost open collection, or makes it the root.
  void add(Node&& node, AnchorId anchor);
  void add_alias(AnchorId anchor, const Span& place);
  /// Starts a list or a mapping. A mapping takes a key and a value in turn.
  void open(Node::Kind kind, const Span& place, AnchorId anchor);
  void close();

  /// Whether the next value will be a key of a mapping.
  [[nodiscard]] bool expects_key() const;
  /// Returns the finished document, and makes ready for another.
  Node take_root();

 private:
  struct OpenCollection {
    Node node;
    AnchorId anchor = no_anchor;
    bool expects_value = false;
  };

  void count(const Node& node, const Span& place, std::size_t depth);
  void count_copy(const Node& node, const Span& place, std::size_t depth);

  Node root_;
  std::vector<OpenCollection> open_;
  std::map<AnchorId, Node> anchors_;
  std::size_t nodes_ = 0;
  std::size_t text_bytes_ = 0;
};

}  // namespace ml_task
