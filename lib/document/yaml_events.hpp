#pragma once

#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>

#include <optional>
#include <string_view>
#include <vector>

#include "document/syntax_error.hpp"
#include "document/tree_builder.hpp"

// Turns yaml-cpp's events into a tree whose values know their places in the source. `YAML::Load`
// is not enough: it reads "a: \"b\nc: d\n" without an error, and `c` is silently lost.

namespace ml_task {

/// yaml-cpp accepts some mistakes and silently drops or changes text, for example after an unclosed
/// quote. For those this handler throws SyntaxError, or YAML::Exception as the parser would.
class YamlEvents : public YAML::EventHandler {
 public:
  /// `text` is the copy of the source that the parser reads. It must outlive this object.
  YamlEvents(SourcePtr source, std::string_view text) : source_(std::move(source)), text_(text) {}

  /// Returns the document, after the parser has read all of the text.
  Node finish();
  /// Adds what the events so far tell of the parser's failure.
  [[nodiscard]] ParserFailure describe(const YAML::Exception& exception) const;

  void OnDocumentStart(const YAML::Mark& mark) override;
  void OnDocumentEnd() override;
  void OnAnchor(const YAML::Mark& mark, const std::string& name) override;
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override;
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override;
  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override;
  void OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value style) override;
  void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value style) override;
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  struct Collection {
    Node::Kind kind;
    std::size_t start = 0;
    bool in_brackets = false;
    int column = -1;    ///< of its keys or dashes, unless it is in brackets
    int last_key = -1;  ///< the offset of a mapping's latest key
  };

  void open(Node::Kind kind, const YAML::Mark& mark, AnchorId anchor, bool in_brackets);
  void close();
  void start_value(const YAML::Mark& mark);
  void reject_unknown_directives(std::size_t end) const;
  [[nodiscard]] std::optional<Span> find_unreported_long_quote(std::size_t before) const;
  [[nodiscard]] std::optional<std::size_t> find_open_bracket(std::size_t before) const;
  [[nodiscard]] std::optional<std::size_t> find_line_without_colon(std::size_t before) const;
  [[nodiscard]] Span skip_anchor_and_tag(Span span, std::string_view tag) const;
  [[nodiscard]] Span span_at(std::size_t offset) const;

  SourcePtr source_;
  std::string_view text_;
  TreeBuilder builder_;
  std::optional<Node> document_;
  std::vector<Collection> collections_;  ///< those that are open, the outermost first
  std::size_t reported_end_ = 0;         ///< the parser has reported the text up to here
  Span last_quoted_;
};

}  // namespace ml_task
