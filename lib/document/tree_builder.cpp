#include "document/tree_builder.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "document/syntax_error.hpp"
#include "document/yaml_reader.hpp"

namespace ml_task {
namespace {

constexpr std::size_t deepest_nesting = 64;
/// These bound what aliases can expand to.
constexpr std::size_t most_nodes = 100'000;
constexpr std::size_t most_text = 8 * largest_document;

constexpr std::string_view white_space = " \t\r\n";

bool spells_null(std::string_view text) {
  return text.empty() || text == "~" || text == "null" || text == "Null" || text == "NULL";
}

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
    const bool several = entry.value.kind == Node::Kind::List;
    for (const Node& base : several ? entry.value.items : std::vector{entry.value}) {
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

class TreeBuilder {
 public:
  explicit TreeBuilder(const SourcePtr& source)
      : source_(source), text_(source->text), reader_(source) {}

  /// Nothing at the end of the text.
  std::optional<Node> next_document() {
    using enum YamlEvent::Kind;
    while (true) {
      const YamlEvent event = reader_.next();
      switch (event.kind) {
        case Scalar:
          finish(scalar_of(event), event.anchor);
          break;
        case Alias:
          finish(copy_for(event), {});
          break;
        case ListStart:
        case MappingStart:
          open(event.kind == ListStart ? Node::Kind::List : Node::Kind::Mapping, event);
          break;
        case CollectionEnd:
          close();
          break;
        case DocumentEnd:
          return std::exchange(root_, {});
        case End:
          return std::nullopt;
      }
    }
  }

 private:
  struct OpenCollection {
    Node node;
    std::string anchor;
    bool awaits_value = false;
  };

  [[nodiscard]] Span start_of(const YamlEvent& event) const {
    return {.source = source_, .begin = event.begin, .end = event.begin};
  }

  [[nodiscard]] Node scalar_of(const YamlEvent& event) const {
    if (event.is_plain && spells_null(event.value)) {
      return {.span = start_of(event)};
    }
    Span span = skip_properties(start_of(event));
    // A block's event takes in the empty lines after it.
    span.end = std::max(span.begin, text_.substr(0, event.end).find_last_not_of(white_space) + 1);
    return {.kind = Node::Kind::Scalar,
            .text = std::string(event.value),
            .quoted = !event.is_plain,
            .span = std::move(span)};
  }

  Node copy_for(const YamlEvent& alias) {
    if (std::ranges::count(open_, alias.anchor, &OpenCollection::anchor) > 0) {
      throw SyntaxError({.code = "syntax",
                         .message = "this alias refers to a value that contains it",
                         .span = start_of(alias)});
    }
    const auto target = anchors_.find(std::string(alias.anchor));
    if (target == anchors_.end()) {
      throw SyntaxError(stray_reference(start_of(alias)));
    }
    charge_for_copy(target->second, start_of(alias), open_.size());
    return target->second;
  }

  /// Moves past an anchor and a standard tag. Any other tag would silently take the start of a
  /// value, such as the `!` that negates a shell command.
  [[nodiscard]] Span skip_properties(Span span) const {
    while (true) {
      const std::string_view rest = text_.substr(span.begin);
      if (rest.starts_with('!') && !rest.starts_with("!!")) {
        throw SyntaxError(stray_tag(span));
      }
      if (!rest.starts_with('&') && !rest.starts_with('!')) {
        return span;
      }
      const std::size_t gap = text_.find_first_of(white_space, span.begin);
      span.begin = span.end = std::min(text_.find_first_not_of(white_space, gap), text_.size());
    }
  }

  void charge(const Node& node, const Span& place, std::size_t depth) {
    text_bytes_ += node.text.size();
    if (depth > deepest_nesting) {
      throw SyntaxError({.code = "too-large",
                         .message = "values are nested deeper than the limit of 64 levels",
                         .span = place});
    }
    if (++nodes_ > most_nodes || text_bytes_ > most_text) {
      throw SyntaxError({.code = "too-large",
                         .message = "with its aliases expanded, the document is over the limit of "
                                    "100,000 values or 8 MiB",
                         .span = place});
    }
  }

  void charge_for_copy(const Node& node, const Span& place, std::size_t depth) {
    charge(node, place, depth);
    for (const Node& item : node.items) {
      charge_for_copy(item, place, depth + 1);
    }
    for (const Entry& entry : node.entries) {
      text_bytes_ += entry.key.size();
      charge_for_copy(entry.value, place, depth + 1);
    }
  }

  void open(Node::Kind kind, const YamlEvent& event) {
    const Node& node = open_
                           .emplace_back(OpenCollection{{.kind = kind, .span = start_of(event)},
                                                        std::string(event.anchor)})
                           .node;
    charge(node, node.span, open_.size());
  }

  void close() {
    OpenCollection closed = std::move(open_.back());
    open_.pop_back();
    expand_merge_keys(closed.node);
    finish(std::move(closed.node), closed.anchor);
  }

  /// Hands a complete node to the collection that it is in.
  void finish(Node&& node, std::string_view anchor) {
    charge(node, node.span, open_.size());
    if (!anchor.empty()) {
      charge_for_copy(node, node.span, 0);
      anchors_[std::string(anchor)] = node;
    }
    if (open_.empty()) {
      root_ = std::move(node);
      return;
    }
    OpenCollection& parent = open_.back();
    if (parent.awaits_value && node.kind == Node::Kind::Null) {
      node.span = parent.node.entries.back().key_span;  // it has no text of its own to show
    }
    parent.node.span.end = std::max(parent.node.span.end, node.span.end);
    if (parent.node.kind == Node::Kind::List) {
      parent.node.items.push_back(std::move(node));
    } else if (parent.awaits_value) {
      parent.node.entries.back().value = std::move(node);
      parent.awaits_value = false;
    } else {
      parent.node.entries.push_back({.key = std::move(node.text), .key_span = node.span});
      parent.awaits_value = true;
    }
  }

  SourcePtr source_;
  std::string_view text_;
  YamlReader reader_;
  Node root_;
  std::vector<OpenCollection> open_;
  std::map<std::string, Node> anchors_;
  std::size_t nodes_ = 0;
  std::size_t text_bytes_ = 0;
};

}  // namespace

Node build_tree(const SourcePtr& source) {
  TreeBuilder builder(source);
  Node root = builder.next_document().value_or(Node());
  while (const std::optional<Node> extra = builder.next_document()) {
    if (extra->kind != Node::Kind::Null) {
      throw SyntaxError(outside_first_document(extra->span));
    }
  }
  return root;
}

}  // namespace ml_task
