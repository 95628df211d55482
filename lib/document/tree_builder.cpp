#include "document/tree_builder.hpp"

#include <fmt/core.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <map>
#include <set>
#include <sstream>

#include "document/outline.hpp"
#include "util/unicode.hpp"

namespace ml_task {
namespace {

constexpr std::size_t deepest_nesting = 64;
/// These bound what aliases can expand to.
constexpr std::size_t most_nodes = 100'000;
constexpr std::size_t most_text = 8 * largest_document;

constexpr std::string_view white_space = " \t\r\n";

/// yaml-cpp turns the escapes \_ and \N into Latin-1 bytes.
std::string repair_escapes(std::string_view value) {
  std::string text;
  while (const std::optional<std::size_t> bad = find_invalid_utf8(value)) {
    text += value.substr(0, *bad);
    append_utf8(text, static_cast<unsigned char>(value[*bad]));
    value.remove_prefix(*bad + 1);
  }
  return text.append(value);
}

/// Without quotes there are no escapes, so a value differs from its source in white space alone.
std::size_t end_of_unquoted(std::string_view text, std::size_t at, std::string_view value) {
  for (const char letter : value) {
    if (white_space.find(letter) == std::string_view::npos && at < text.size()) {
      at = std::min(text.find_first_not_of(white_space, at), text.size() - 1) + 1;
    }
  }
  return at;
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

class TreeBuilder : public YAML::EventHandler {
 public:
  explicit TreeBuilder(SourcePtr source) : source_(std::move(source)), text_(source_->text) {}

  Node take_root() { return std::exchange(root_, {}); }
  [[nodiscard]] const Span& last_quoted() const { return last_quoted_; }

  [[nodiscard]] Span span_at(const YAML::Mark& mark) const {
    const std::size_t at = std::min<std::size_t>(std::max(mark.pos, 0), text_.size());
    return {.source = source_, .begin = at, .end = at};
  }

  void OnDocumentStart(const YAML::Mark& /*mark*/) override {}
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    finish({.span = span_at(mark)}, anchor);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto target = anchors_.find(anchor);
    if (target == anchors_.end()) {
      throw SyntaxError({.code = "syntax",
                         .message = "this alias refers to a value that contains it",
                         .span = span_at(mark)});
    }
    charge_for_copy(target->second, span_at(mark), open_.size());
    finish(target->second, YAML::NullAnchor);
  }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    Node node{.kind = Node::Kind::Scalar,
              .text = repair_escapes(value),
              .quoted = tag != "?",
              .span = skip_properties(span_at(mark))};
    node.span.end = end_of_scalar(node.span, value);
    finish(std::move(node), anchor);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open(Node::Kind::List, mark, anchor);
  }
  void OnSequenceEnd() override { close(); }

  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open(Node::Kind::Mapping, mark, anchor);
  }
  void OnMapEnd() override {
    expand_merge_keys(open_.back().node);
    close();
  }

 private:
  struct OpenCollection {
    Node node;
    YAML::anchor_t anchor;
    bool awaits_value = false;
  };

  /// Moves past an anchor and a standard tag. Any other tag would silently take the start of a
  /// value, such as the `!` that negates a shell command.
  [[nodiscard]] Span skip_properties(Span span) const {
    while (true) {
      const std::string_view rest = text_.substr(span.begin);
      if (rest.starts_with('!') && !rest.starts_with("!!")) {
        throw SyntaxError({.code = "syntax",
                           .message = "YAML reads a leading `!` as a tag, not as text",
                           .span = span,
                           .help = "put the value in quotes"});
      }
      if (!rest.starts_with('&') && !rest.starts_with('!')) {
        return span;
      }
      const std::size_t gap = text_.find_first_of(white_space, span.begin);
      span.begin = span.end = std::min(text_.find_first_not_of(white_space, gap), text_.size());
    }
  }

  std::size_t end_of_scalar(const Span& start, std::string_view value) {
    const std::string_view rest = text_.substr(start.begin);
    if (rest.starts_with('|') || rest.starts_with('>')) {
      return end_of_unquoted(text_, start.line().end, value);
    }
    if (!rest.starts_with('"') && !rest.starts_with('\'')) {
      return end_of_unquoted(text_, start.begin, value);
    }
    // yaml-cpp lets an unclosed quote swallow the rest of the file without complaint.
    const std::optional<std::size_t> end = end_of_quoted(text_, start.begin);
    if (!end) {
      throw SyntaxError({.code = "syntax",
                         .message = "this quote is never closed",
                         .span = start,
                         .help = "add the closing quote"});
    }
    last_quoted_ = {.source = source_, .begin = start.begin, .end = *end};
    return *end;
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

  void open(Node::Kind kind, const YAML::Mark& mark, YAML::anchor_t anchor) {
    open_.push_back({.node = {.kind = kind, .span = span_at(mark)}, .anchor = anchor});
    charge(open_.back().node, span_at(mark), open_.size());
  }

  void close() {
    OpenCollection closed = std::move(open_.back());
    open_.pop_back();
    finish(std::move(closed.node), closed.anchor);
  }

  /// Hands a complete node to the collection that it is in.
  void finish(Node node, YAML::anchor_t anchor) {
    charge(node, node.span, open_.size());
    if (anchor != YAML::NullAnchor) {
      charge_for_copy(node, node.span, 0);
      anchors_[anchor] = node;
    }
    if (open_.empty()) {
      root_ = std::move(node);
      return;
    }
    OpenCollection& parent = open_.back();
    if (parent.awaits_value && node.kind == Node::Kind::Null) {
      node.span = parent.node.entries.back().key_span;  // its own mark is the next token's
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
  Node root_;
  std::vector<OpenCollection> open_;
  std::map<YAML::anchor_t, Node> anchors_;
  Span last_quoted_;
  std::size_t nodes_ = 0;
  std::size_t text_bytes_ = 0;
};

/// yaml-cpp ends a document at a second `---`, and also, silently, where the text dedents below
/// its first line. The number of looks is bounded, since some texts yield empty documents for ever.
void reject_further_content(YAML::Parser& parser, TreeBuilder& builder) {
  constexpr int most_empty_documents = 8;
  for (int seen = 0; parser.HandleNextDocument(builder); ++seen) {
    const Node extra = builder.take_root();
    if (extra.kind != Node::Kind::Null || seen == most_empty_documents) {
      throw SyntaxError(
          {.code = "syntax",
           .message = "this is outside the file's first YAML document, and would be lost",
           .span = extra.span,
           .help = "start every top-level key in the same column, and keep to one "
                   "document a file"});
    }
  }
}

}  // namespace

Node build_tree(const SourcePtr& source, const std::string& text) {
  std::istringstream stream(text);
  TreeBuilder builder(source);
  try {
    YAML::Parser parser(stream);
    parser.HandleNextDocument(builder);
    Node root = builder.take_root();
    reject_further_content(parser, builder);
    return root;
  } catch (const YAML::Exception& failure) {
    Diagnostic diagnostic{.code = "syntax",
                          .message = "not valid YAML: " + failure.msg,
                          .span = builder.span_at(failure.mark)};
    const Span& quoted = builder.last_quoted();
    if (contains(quoted.text(), "\n") && quoted.end > diagnostic.span.line().begin) {
      diagnostic.message =
          fmt::format("not valid YAML: the quote that opens on line {} runs on to here",
                      quoted.position().line);
      diagnostic.labels.push_back({quoted, "it opens here"});
      diagnostic.help = "add the closing quote that is probably missing";
    }
    throw SyntaxError(std::move(diagnostic));
  }
}

}  // namespace ml_task
