#include "document/syntax_error.hpp"

#include <fmt/core.h>
#include <yaml-cpp/exceptions.h>

#include <algorithm>
#include <array>

#include "document/characters.hpp"
#include "util/text.hpp"

namespace ml_task {
namespace {

constexpr const char* use_quotes = "put the value in quotes";

Diagnostic not_yaml(std::string_view cause, const Span& place, const char* help) {
  return {.code = "syntax",
          .message = fmt::format("not valid YAML: {}", cause),
          .span = place,
          .help = help};
}

Diagnostic runaway_quote(const ParserFailure& failure) {
  Diagnostic diagnostic = not_yaml(fmt::format("the quote that opens on line {} runs on to here",
                                               failure.last_quoted.position().line),
                                   failure.place, "add the closing quote that is probably missing");
  diagnostic.labels.push_back({failure.last_quoted, "it opens here"});
  return diagnostic;
}

bool is_one_of(const ParserFailure& failure, std::initializer_list<std::string_view> problems) {
  // A few of yaml-cpp's messages end with the text that it refused.
  return std::ranges::any_of(
      problems, [&](std::string_view problem) { return failure.problem.starts_with(problem); });
}

/// Returns the place of the last of `signs` before `place`, or `place` if there is none.
Span last_sign_before(const Span& place, std::string_view signs) {
  const std::string_view before = std::string_view(place.source->text).substr(0, place.begin);
  const std::size_t at = before.find_last_of(signs);
  return at == std::string_view::npos ? place : Span{place.source, at, at};
}

/// yaml-cpp fails after the whole of a bad escape. This returns the place of its backslash.
Span start_of_escape(const ParserFailure& failure) {
  struct HexEscape {
    const char* start;
    std::size_t size;
  };
  constexpr std::array<HexEscape, 3> hex_escapes{{{"\\U", 10}, {"\\u", 6}, {"\\x", 4}}};
  const Span& end = failure.place;
  if (!is_one_of(failure, {YAML::ErrorMsg::INVALID_ESCAPE})) {
    for (const auto& [start, size] : hex_escapes) {
      if (end.begin >= size && end.source->text.compare(end.begin - size, 2, start) == 0) {
        return {end.source, end.begin - size, end.begin - size};
      }
    }
  }
  return last_sign_before(end, "\\");
}

bool is_at_unclosed_quote(const Span& place) {
  const std::string& text = place.source->text;
  const bool is_at_quote = text[place.begin] == '"' || text[place.begin] == '\'';
  return is_at_quote && !end_of_quoted(text, place.begin);
}

/// Returns whether `place` is at the start of a line such as `Priority:4`.
bool lacks_space_after_colon(const Span& place) {
  const std::string_view line = trim(place.line().text());
  const std::size_t colon = line.find(':');
  const bool starts_line = line.data() == place.source->text.data() + place.begin;
  const bool has_key = colon != std::string_view::npos && is_identifier(line.substr(0, colon));
  return starts_line && has_key && !trim(line.substr(colon + 1, 1)).empty();
}

/// Explains a failure outside quotes and brackets, by looking at the text of its line.
Diagnostic explain_by_line(std::string_view problem, const Span& place) {
  const std::string_view text = place.source->text;
  const std::size_t line_begin = place.line().begin;
  const std::string_view line = text.substr(line_begin, text.find('\n', line_begin) - line_begin);
  const std::string_view before = text.substr(line_begin, place.begin - line_begin);
  const std::string_view rest = text.substr(place.begin);
  if (trim(line).starts_with("```")) {
    return not_yaml("this line is Markdown's fence around a block of code", place,
                    "remove it, at both ends of the file");
  }
  if (contains(trim(line), "\r")) {
    return not_yaml("a stray carriage return cuts this line in two", place, "remove it");
  }
  if (rest.starts_with('\t')) {
    return not_yaml("a tab cannot indent this line", place, "indent with spaces");
  }
  if (problem == YAML::ErrorMsg::UNKNOWN_TOKEN) {
    return not_yaml(fmt::format("a value cannot start with the sign {}", rest.substr(0, 1)), place,
                    use_quotes);
  }
  if (problem == YAML::ErrorMsg::CHAR_IN_BLOCK || problem == YAML::ErrorMsg::ZERO_INDENT_IN_BLOCK) {
    return not_yaml("a leading `|` or `>` starts a block, whose text begins on the next line",
                    place, "move the text there, or put the value in quotes");
  }
  if (problem == YAML::ErrorMsg::MAP_VALUE && contains(before, ": ")) {
    return not_yaml("this value holds `: `, which starts a key", place, use_quotes);
  }
  if (problem == YAML::ErrorMsg::END_OF_MAP && (rest.starts_with('*') || rest.starts_with('&'))) {
    return stray_reference(place);
  }
  if (problem == unmarked_document) {
    return outside_first_document(place);
  }
  if (lacks_space_after_colon(place)) {
    return not_yaml("the colon after this key has no space after it", place, "write `: `");
  }
  return not_yaml("the indentation or the punctuation here does not fit the lines before", place,
                  "indent this line and the one before like their neighbours, and check that each "
                  "key ends with `: `");
}

}  // namespace

Diagnostic explain(const ParserFailure& failure) {
  using namespace YAML::ErrorMsg;
  if (contains(failure.last_quoted.text(), "\n") &&
      failure.last_quoted.end > failure.place.line().begin) {
    return runaway_quote(failure);
  }
  if (is_one_of(failure, {INVALID_ESCAPE, INVALID_HEX, INVALID_UNICODE})) {
    return not_yaml("inside double quotes a backslash starts an escape, and this is not one",
                    start_of_escape(failure), R"(write it as `\\`, or use single quotes)");
  }
  if (failure.line_without_colon) {
    return explain_by_line(END_OF_MAP, *failure.line_without_colon);
  }
  if (is_at_unclosed_quote(failure.place)) {
    return unclosed_quote(failure.place);
  }
  if (is_one_of(failure, {UNKNOWN_ANCHOR})) {
    return stray_reference(failure.place);
  }
  if (is_one_of(failure, {ALIAS_NOT_FOUND, ANCHOR_NOT_FOUND, CHAR_IN_ALIAS, CHAR_IN_ANCHOR})) {
    return stray_reference(last_sign_before(failure.place, "*&"));
  }
  if (is_one_of(failure, {CHAR_IN_TAG_HANDLE, TAG_WITH_NO_SUFFIX, END_OF_VERBATIM_TAG})) {
    return stray_tag(last_sign_before(failure.place, "!"));
  }
  if (failure.open_bracket && !is_one_of(failure, {UNKNOWN_TOKEN})) {
    return not_yaml("a `[` or `{` is not closed, or a value inside it holds one of `[]{},`",
                    *failure.open_bracket,
                    "close it; if it is text, such as `${NAME}`, put the value in quotes");
  }
  return explain_by_line(failure.problem, failure.place);
}

Diagnostic unclosed_quote(const Span& place) {
  return {.code = "syntax",
          .message = "this quote is never closed",
          .span = place,
          .help = "add the closing quote"};
}

Diagnostic stray_tag(const Span& place) {
  return {.code = "syntax",
          .message = "YAML reads a leading `!` as a tag, not as text",
          .span = place,
          .help = use_quotes};
}

Diagnostic stray_reference(const Span& place) {
  return not_yaml("a leading `*` or `&` makes this a reference, and it refers to nothing", place,
                  "if it is text, put the value in quotes");
}

Diagnostic outside_first_document(const Span& place) {
  return {.code = "syntax",
          .message = "this is outside the file's first YAML document, and would be lost",
          .span = place,
          .help = "start every top-level key in the same column, and keep to one document a file"};
}

}  // namespace ml_task
