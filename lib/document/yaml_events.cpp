#include "document/yaml_events.hpp"

#include <yaml-cpp/node/impl.h>
#include <yaml-cpp/node/parse.h>

#include <algorithm>

#include "document/characters.hpp"
#include "document/yaml_places.hpp"
#include "document/yaml_text.hpp"

namespace ml_task {
namespace {

/// yaml-cpp drops empty lines before a closing quote, so such a value is read again with a letter
/// after them.
std::string with_final_empty_lines(std::string_view quoted, const std::string& value) {
  const std::string_view unclosed = quoted.substr(0, quoted.size() - 1);
  if (unclosed[unclosed.find_last_not_of(" \t")] != '\n') {
    return value;
  }
  std::string padded = YAML::Load(std::string(unclosed) + 'x' + quoted.back()).Scalar();
  padded.pop_back();
  return padded;
}

/// yaml-cpp drops one of the empty lines at the end of a `>+` block. `after` is the text after the
/// block's last visible character.
void restore_final_line_ends(std::string& value, std::string_view after) {
  const std::string_view written = after.substr(0, after.find_first_not_of(yaml_white_space));
  const std::string kept = value.substr(value.find_last_not_of(yaml_white_space) + 1);
  if (kept != value && std::ranges::count(kept, '\n') < std::ranges::count(written, '\n')) {
    value += '\n';
  }
}

}  // namespace

Node YamlEvents::finish() {
  reject_unknown_directives(text_.size());
  return std::move(document_).value_or(Node());
}

ParserFailure YamlEvents::describe(const YAML::Exception& exception) const {
  ParserFailure failure{
      .problem = exception.msg, .place = span_at(exception.mark.pos), .last_quoted = last_quoted_};
  if (const std::optional<Span> quoted = find_unreported_long_quote(failure.place.begin)) {
    failure.last_quoted = *quoted;
    failure.place = span_at(quoted->end);
  } else if (const std::optional<std::size_t> bracket = find_open_bracket(failure.place.begin)) {
    failure.open_bracket = span_at(*bracket);
  } else if (const std::optional<std::size_t> line = find_line_without_colon(failure.place.begin)) {
    failure.line_without_colon = span_at(*line);
  }
  return failure;
}

/// yaml-cpp starts another document wherever it cannot go on with the last one, even without
/// `---`. At a stray comma it would do so for ever.
void YamlEvents::OnDocumentStart(const YAML::Mark& mark) {
  const Span place = span_at(mark.pos);
  const std::string_view rest = text_.substr(place.begin);
  reject_unknown_directives(place.begin);
  reported_end_ = place.begin;
  if (mark.column == 0 && trim(rest.substr(0, 4)) == "---") {
    return;
  }
  if (rest.starts_with(',')) {
    throw YAML::ParserException(mark, YAML::ErrorMsg::END_OF_MAP);
  }
  if (document_) {
    throw YAML::ParserException(mark, unmarked_document);
  }
}

void YamlEvents::OnDocumentEnd() {
  Node root = builder_.take_root();
  if (!document_) {
    document_ = std::move(root);
  } else if (root.kind != Node::Kind::Null) {
    throw SyntaxError(outside_first_document(root.span));
  }
}

/// yaml-cpp takes any word for an anchor's name, and so would drop the start of `&>log command`.
void YamlEvents::OnAnchor(const YAML::Mark& mark, const std::string& name) {
  if (!is_identifier('_' + replace_all(name, "-", "_"))) {
    throw SyntaxError(stray_reference(span_at(mark.pos)));
  }
}

void YamlEvents::OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) {
  start_value(mark);
  builder_.add_alias(anchor, span_at(mark.pos));
}

void YamlEvents::OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) {
  Span place = span_at(mark.pos);
  if (!collections_.empty()) {
    Collection& parent = collections_.back();
    const std::string_view rest = text_.substr(place.begin);
    const bool is_item = parent.kind == Node::Kind::List;
    const bool is_key = builder_.expects_key();
    // These are `[a,,b]`, `: value`, and a last line that has no colon.
    const bool is_omitted = (is_item || is_key) && (rest.starts_with(',') || rest.starts_with(':'));
    const bool lacks_colon = !is_key && !parent.in_brackets && mark.pos == parent.last_key;
    if (is_omitted || lacks_colon) {
      throw YAML::ParserException(mark, YAML::ErrorMsg::END_OF_MAP);
    }
    if (is_key) {
      parent.last_key = mark.pos;
    }
    if (is_item && !parent.in_brackets && mark.column <= parent.column) {
      place = span_at(place_of_empty_item(text_, place.begin));
    }
  }
  builder_.add({.span = std::move(place)}, anchor);
}

void YamlEvents::OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                          const std::string& value) {
  start_value(mark);
  Node node{.kind = Node::Kind::Scalar,
            .text = restore_value(value),
            .quoted = tag != "?",
            .span = skip_anchor_and_tag(span_at(mark.pos), tag)};
  const std::string_view rest = text_.substr(node.span.begin);
  if (rest.starts_with('"') || rest.starts_with('\'')) {
    const std::optional<std::size_t> end = end_of_quoted(text_, node.span.begin);
    if (!end) {
      throw SyntaxError(unclosed_quote(node.span));
    }
    node.span.end = *end;
    node.text =
        restore_value(with_final_empty_lines(rest.substr(0, *end - node.span.begin), value));
    last_quoted_ = node.span;
  } else if (rest.starts_with('|') || rest.starts_with('>')) {
    const std::size_t header_end =
        std::min(text_.find_first_of("\r\n", node.span.begin), text_.size());
    node.span.end = end_of_unquoted(text_, header_end, value);
    if (rest.starts_with('>') &&
        contains(rest.substr(0, rest.find_first_of(yaml_white_space)), "+")) {
      restore_final_line_ends(node.text, text_.substr(node.span.end));
    }
  } else {
    node.span.end = end_of_unquoted(text_, node.span.begin, value);
  }
  reported_end_ = node.span.end;
  builder_.add(std::move(node), anchor);
}

void YamlEvents::OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/,
                                 YAML::anchor_t anchor, YAML::EmitterStyle::value style) {
  open(Node::Kind::List, mark, anchor, style == YAML::EmitterStyle::Flow);
}

void YamlEvents::OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/,
                            YAML::anchor_t anchor, YAML::EmitterStyle::value style) {
  open(Node::Kind::Mapping, mark, anchor, style == YAML::EmitterStyle::Flow);
}

void YamlEvents::open(Node::Kind kind, const YAML::Mark& mark, AnchorId anchor, bool in_brackets) {
  const Span place = span_at(mark.pos);
  const std::string_view rest = text_.substr(place.begin);
  if (in_brackets) {
    start_value(mark);
    // A tag needs a space after it, so `!{a}` is not one.
    if (rest.starts_with('!') && rest.find_first_of("[{") < rest.find_first_of(yaml_white_space)) {
      throw SyntaxError(stray_tag(place));
    }
  }
  collections_.push_back({.kind = kind, .start = place.begin, .in_brackets = in_brackets});
  if (!in_brackets) {
    collections_.back().column = column_of(text_, first_entry(text_, place.begin));
  }
  builder_.open(kind, place, anchor);
}

void YamlEvents::close() {
  collections_.pop_back();
  builder_.close();
}

/// Notes where a scalar, an alias or a bracket starts. One that is level with the keys or dashes
/// around it must be a key, but yaml-cpp would take it for the value of the line before.
void YamlEvents::start_value(const YAML::Mark& mark) {
  reported_end_ = mark.pos + 1;
  if (collections_.empty()) {
    return;
  }
  Collection& parent = collections_.back();
  if (builder_.expects_key()) {
    parent.last_key = mark.pos;
  } else if (mark.column == parent.column && !contains("|>", text_.substr(mark.pos, 1))) {
    throw YAML::ParserException(mark, YAML::ErrorMsg::END_OF_MAP);
  }
}

/// yaml-cpp skips any line that starts with `%`, although YAML has only two such directives.
void YamlEvents::reject_unknown_directives(std::size_t end) const {
  const std::string_view before = text_.substr(0, end);
  for (std::size_t at = before.find('%', reported_end_); at < end; at = before.find('%', at + 1)) {
    const bool starts_line = at == 0 || text_[at - 1] == '\n';
    const std::string_view rest = text_.substr(at);
    if (starts_line && !rest.starts_with("%YAML ") && !rest.starts_with("%TAG ")) {
      throw SyntaxError(explain({.problem = YAML::ErrorMsg::UNKNOWN_TOKEN, .place = span_at(at)}));
    }
  }
}

/// A quote that starts a line or an item could be a key, so yaml-cpp may fail after it before it
/// has reported it. Returns such a quote if it runs over lines, and text follows its end.
std::optional<Span> YamlEvents::find_unreported_long_quote(std::size_t before) const {
  const std::size_t begin = next_content(text_, reported_end_, "-:");
  if (begin >= before || !contains("\"'", text_.substr(begin, 1))) {
    return std::nullopt;
  }
  const std::optional<std::size_t> end = end_of_quoted(text_, begin);
  if (!end || *end > before) {
    return std::nullopt;
  }
  Span quoted{source_, begin, *end};
  if (!contains(quoted.text(), "\n") || trim(text_.substr(*end, 1)).empty()) {
    return std::nullopt;
  }
  return quoted;
}

/// A bracket that starts an item or the file could be a key, so yaml-cpp may fail inside it before
/// it has reported it.
std::optional<std::size_t> YamlEvents::find_open_bracket(std::size_t before) const {
  const std::size_t next = next_content(text_, reported_end_, "-:,]}");
  if (next < before && contains("[{", text_.substr(next, 1))) {
    const std::string_view unreported = text_.substr(next, before - next);
    const auto count = [&](char sign) { return std::ranges::count(unreported, sign); };
    if (count('[') + count('{') > count(']') + count('}')) {
      return next;
    }
  }
  if (!collections_.empty() && collections_.back().in_brackets) {
    return collections_.back().start;
  }
  return std::nullopt;
}

/// yaml-cpp notices that a key has no colon only on a later line, and has not reported the key by
/// then. So it is the next line after those reported, if that is level with other keys.
std::optional<std::size_t> YamlEvents::find_line_without_colon(std::size_t before) const {
  const std::size_t at = next_content(text_, text_.find('\n', reported_end_));
  if (text_.find('\n', at) >= before || trim(text_.substr(at, 2)) == "-") {
    return std::nullopt;
  }
  if (std::ranges::count(collections_, column_of(text_, at), &Collection::column) == 0) {
    return std::nullopt;
  }
  return at;
}

/// Only a standard tag, such as `!!str`, is allowed. Any other would silently take the start of a
/// value, such as the `!` that negates a shell command.
Span YamlEvents::skip_anchor_and_tag(Span span, std::string_view tag) const {
  while (true) {
    const std::string_view rest = text_.substr(span.begin);
    if (!rest.starts_with('&') && !rest.starts_with('!')) {
      return span;
    }
    const std::string_view word = rest.substr(0, rest.find_first_of(yaml_white_space));
    const bool is_standard_tag = word.starts_with("!!") && tag.ends_with(word.substr(2));
    if (word.starts_with('!') && !is_standard_tag) {
      throw SyntaxError(stray_tag(span));
    }
    span = span_at(after_anchor_or_tag(text_, span.begin));
  }
}

Span YamlEvents::span_at(std::size_t offset) const {
  offset = std::min({offset, text_.size(), source_->text.size()});
  return {.source = source_, .begin = offset, .end = offset};
}

}  // namespace ml_task
