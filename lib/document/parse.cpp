#include "document/parse.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "document/edit.hpp"
#include "document/look_alikes.hpp"
#include "document/outline.hpp"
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

/// Inside brackets yaml-cpp reads ahead without limit, at hundreds of bytes for each sign.
std::optional<Diagnostic> check_punctuation(const SourcePtr& source) {
  constexpr std::size_t most_signs = 100'000;
  const auto is_sign = [](char byte) {
    return std::string_view("[]{},:?&*!\"'-").find(byte) != std::string_view::npos;
  };
  if (source->text.size() <= most_signs ||
      static_cast<std::size_t>(std::ranges::count_if(source->text, is_sign)) <= most_signs) {
    return std::nullopt;
  }
  return Diagnostic{.code = "too-large",
                    .message = "the file is over the limit of 100,000 punctuation marks",
                    .span = {source},
                    .help = "move scripts and data into files that the task reads"};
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

/// yaml-cpp's messages speak of its own state, so the likely cause goes in their place.
void explain(Diagnostic& failure) {
  const auto blame = [&](const char* cause, const char* help) {
    failure.message = std::string("not valid YAML: ") + cause;
    failure.help = help;
  };
  const Span line = failure.span.line();
  if (trim(line.text()).starts_with("```")) {
    blame("this line is Markdown's fence around a block of code",
          "remove it, at both ends of the file");
  } else if (contains(failure.message, "anchor") || contains(failure.message, "alias")) {
    blame("a leading `*` or `&` makes this a reference, and it refers to nothing",
          "if it is text, put the value in quotes");
  } else if (contains(failure.message, "escape") || contains(failure.message, "hex")) {
    blame("inside double quotes a backslash starts an escape, and this is not one",
          R"(write it as `\\`, or use single quotes)");
  } else if (contains(failure.message, "flow")) {
    blame("a `[` or `{` is not closed, or a value inside it holds one of `[]{},`",
          "close it; if it is text, such as `${NAME}`, put the value in quotes");
  } else if (contains(failure.message, "map value") &&
             contains(line.source->text.substr(line.begin, failure.span.begin - line.begin),
                      ": ")) {
    blame("this value holds `: `, which starts a key", "put the value in quotes");
  } else if (contains(failure.message, "end of") || contains(failure.message, "illegal")) {
    blame("the indentation or the punctuation here does not fit the lines before",
          "indent this line and the one before like their neighbours, and check that each key ends "
          "with `: `");
  }
}

/// Throws SyntaxError.
Node parse_as_written(const SourcePtr& source) {
  std::string text = source->text;
  // Each harmless tab costs another pass, so the total work is bounded instead of their number.
  for (std::size_t parsed = text.size();; parsed += text.size()) {
    try {
      return build_tree(source, text);
    } catch (SyntaxError& error) {
      if (parsed < 4 * largest_document &&
          blank_harmless_tabs(error.diagnostic.span.line(), text)) {
        continue;
      }
      if (error.diagnostic.help.empty() && error.diagnostic.message.starts_with("not valid YAML")) {
        explain(error.diagnostic);
      }
      throw;
    }
  }
}

/// Turns the tabs that indent into spaces. Those that only indent a comment are left.
std::vector<Edit> tab_edits(const SourcePtr& source, std::size_t tab_width) {
  std::vector<Edit> edits;
  for (const OutlineLine& line : outline(source->text, tab_width)) {
    const Span indent{source, line.begin, line.indent_end};
    if (contains(indent.text(), "\t") && (source->text[indent.end] != '#' || !edits.empty())) {
      std::size_t width = 0;
      for (const char space : indent.text()) {
        width += space == '\t' ? tab_width - width % tab_width : 1;
      }
      edits.push_back({indent, std::string(width, ' ')});
    }
  }
  return edits;
}

/// YAML forbids indenting with tabs, because editors differ on their width. Such a file is read
/// if every usual width that makes sense of it makes the same sense.
Node parse_with_tabs(const SourcePtr& source, Diagnostics& diagnostics) {
  std::optional<Node> reading;
  Diagnostic diagnostic{.code = "tab-indent",
                        .span = tab_edits(source, 4).front().span,
                        .help = "indent with spaces"};
  for (const std::size_t tab_width : {4, 2, 8}) {
    std::vector<Edit> edits = tab_edits(source, tab_width);
    Node candidate;
    try {
      candidate = parse_as_written(make_source(source->name, apply_edits(source, edits)));
    } catch (const SyntaxError&) {
      continue;
    }
    if (!reading) {
      reading = std::move(candidate);
      diagnostic.fix = std::move(edits);
    } else if (!same_content(*reading, candidate)) {
      reading.reset();
      break;
    }
  }
  if (!reading) {
    diagnostic.message = "this line is indented with a tab, and it is not clear how far";
    diagnostic.fix.clear();
    throw SyntaxError(std::move(diagnostic));
  }
  diagnostic.severity = Severity::Warning;
  diagnostic.message = "the file is indented with tabs, which other YAML readers refuse";
  diagnostics.add(std::move(diagnostic));
  return std::move(*reading);
}

}  // namespace

std::optional<Node> parse_yaml(const SourcePtr& source, Diagnostics& diagnostics) {
  std::optional<Diagnostic> unfit = check_encoding(source);
  unfit = unfit ? unfit : check_punctuation(source);
  const std::vector<Diagnostic> problems = unfit ? std::vector{*unfit} : find_look_alikes(source);
  for (const Diagnostic& problem : problems) {
    diagnostics.add(problem);
  }
  if (!problems.empty()) {
    return std::nullopt;
  }
  try {
    const bool has_tab_indents = contains(source->text, "\t") && !tab_edits(source, 4).empty();
    return has_tab_indents ? parse_with_tabs(source, diagnostics) : parse_as_written(source);
  } catch (SyntaxError& error) {
    diagnostics.add(std::move(error.diagnostic));
    return std::nullopt;
  }
}

}  // namespace ml_task
