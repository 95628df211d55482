#include "document/parse.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "document/tree_builder.hpp"
#include "util/unicode.hpp"

namespace ml_task {
namespace {

/// yaml-cpp passes invalid UTF-8 through, and takes some control characters for the end of input.
std::optional<Diagnostic> check_encoding(const SourcePtr& source) {
  const std::string& text = source->text;
  if (const std::optional<std::size_t> bad = find_invalid_utf8(text)) {
    return Diagnostic{.code = "encoding",
                      .message = "the file is not UTF-8 text; it may be GBK or Latin-1",
                      .span = {source, *bad, *bad + 1},
                      .help = "save it as UTF-8; for GBK, `iconv -f GBK -t UTF-8` converts it"};
  }
  const auto control = std::ranges::find_if(text, [](unsigned char byte) { return byte < '\t'; });
  if (control != text.end()) {
    const std::size_t at = control - text.begin();
    return Diagnostic{.code = "encoding",
                      .message = fmt::format("the file holds the control character {:#04x}",
                                             static_cast<int>(*control)),
                      .span = {source, at, at + 1},
                      .help = "remove it, or save the file as plain UTF-8 text"};
  }
  return std::nullopt;
}

/// yaml-cpp refuses a tab that indents a comment or an empty line, though it means nothing there.
/// Only a line that it has complained of is changed, so tabs inside scripts stay as written.
bool blank_harmless_tabs(const Span& line, std::string& text) {
  const std::string_view content = trim(line.text());
  const std::string_view current = std::string_view(text).substr(line.begin, line.end - line.begin);
  if (!contains(current, "\t") || !(content.empty() || content.starts_with('#'))) {
    return false;
  }
  text.replace(line.begin, current.size(), current.size(), ' ');
  return true;
}

/// yaml-cpp's messages speak of its own state, so add the likely cause.
std::string likely_fix(const Diagnostic& failure) {
  const std::string_view line = failure.span.line().text();
  if (contains(line.substr(0, line.find_first_not_of(" \t")), "\t")) {
    return "indent with spaces; YAML does not allow tabs there";
  }
  if (contains(line, "\u00A0") || contains(line, "\u3000")) {
    return "this line has a non-breaking or full-width space; replace it with ordinary spaces";
  }
  if (contains(line, "：")) {
    return "this line has a full-width colon `：`; a key ends with `: `";
  }
  if (contains(failure.message, "anchor") || contains(failure.message, "alias")) {
    return "YAML reads a leading `*` or `&` as a reference; put such a value in quotes";
  }
  if (contains(failure.message, "escape") || contains(failure.message, "hex")) {
    return R"(inside double quotes, write a backslash as `\\`; or use single quotes)";
  }
  if (contains(failure.message, "flow")) {
    return "a `[` or `{` before this is not closed; if it is text, put the value in quotes";
  }
  return "check that this line and the one before are indented like their neighbours, that each "
         "key ends with `: `, and that a value holding `: ` is in quotes";
}

}  // namespace

std::optional<Node> parse_yaml(const SourcePtr& source, Diagnostics& diagnostics) {
  if (std::optional<Diagnostic> problem = check_encoding(source)) {
    diagnostics.add(std::move(*problem));
    return std::nullopt;
  }
  std::string text = source->text;
  // Each harmless tab costs another pass, so the total work is bounded instead of their number.
  for (std::size_t parsed = text.size();; parsed += text.size()) {
    try {
      return build_tree(source, text);
    } catch (SyntaxError& error) {
      Diagnostic& failure = error.diagnostic;
      if (parsed < 4 * largest_document && blank_harmless_tabs(failure.span.line(), text)) {
        continue;
      }
      if (failure.help.empty() && failure.message.starts_with("not valid YAML")) {
        failure.help = likely_fix(failure);
      }
      diagnostics.add(std::move(failure));
      return std::nullopt;
    }
  }
}

}  // namespace ml_task
