#include "document/syntax_error.hpp"

#include <fmt/core.h>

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

Diagnostic explain_by_line(const ParserFailure& failure) {
  // A line that lacks its colon is noticed only at the next one.
  const Span& place =
      contains(failure.context, "simple key") ? failure.context_start : failure.place;
  const std::string_view before = Span{place.source, place.line().begin, place.begin}.text();
  const std::string_view text = place.source->text;
  const std::string_view rest = text.substr(place.begin);
  if (trim(place.line().text()).starts_with("```")) {
    return not_yaml("this line is Markdown's fence around a block of code", place,
                    "remove it, at both ends of the file");
  }
  if (const std::size_t begin = place.line().begin;
      contains(trim(text.substr(begin, text.find('\n', begin) - begin)), "\r")) {
    return not_yaml("a stray carriage return cuts this line in two", place, "remove it");
  }
  if (rest.starts_with('\t')) {
    return not_yaml("a tab cannot indent this line", place, "indent with spaces");
  }
  if (contains(failure.problem, "cannot start any token")) {
    return not_yaml(fmt::format("a value cannot start with the sign {}", rest.substr(0, 1)), place,
                    use_quotes);
  }
  if (contains(failure.context, "block scalar")) {
    return not_yaml("a leading `|` or `>` starts a block, whose text begins on the next line",
                    place, "move the text there, or put the value in quotes");
  }
  if (contains(failure.problem, "mapping values") && contains(before, ": ")) {
    return not_yaml("this value holds `: `, which starts a key", place, use_quotes);
  }
  if (const std::size_t colon = rest.find(':'); contains(failure.context, "simple key") &&
                                                colon != std::string_view::npos &&
                                                is_identifier(rest.substr(0, colon))) {
    return not_yaml("the colon after this key has no space after it", place, "write `: `");
  }
  if (contains(failure.problem, "<document start>")) {
    return outside_first_document(place);
  }
  return not_yaml("the indentation or the punctuation here does not fit the lines before", place,
                  "indent this line and the one before like their neighbours, and check that each "
                  "key ends with `: `");
}

}  // namespace

Diagnostic explain(const ParserFailure& failure) {
  const auto is_about = [&](std::string_view words) { return contains(failure.context, words); };
  if (contains(failure.last_quoted.text(), "\n") &&
      failure.last_quoted.end > failure.place.line().begin) {
    return runaway_quote(failure);
  }
  if (is_about("scanning a quoted scalar")) {
    return {.code = "syntax",
            .message = "this quote is never closed",
            .span = failure.context_start,
            .help = "add the closing quote"};
  }
  if (is_about("parsing a quoted scalar")) {
    return not_yaml("inside double quotes a backslash starts an escape, and this is not one",
                    failure.place, R"(write it as `\\`, or use single quotes)");
  }
  if (is_about("anchor") || is_about("alias")) {
    return stray_reference(failure.context_start);
  }
  if (is_about("a tag") || contains(failure.problem, "tag handle")) {
    return stray_tag(failure.context_start);
  }
  if (is_about("flow") || contains(failure.problem, "unexpected ':'")) {
    return not_yaml("a `[` or `{` is not closed, or a value inside it holds one of `[]{},`",
                    failure.context_start,
                    "close it; if it is text, such as `${NAME}`, put the value in quotes");
  }
  return explain_by_line(failure);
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
