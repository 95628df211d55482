#include "document/parse.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "document/edit.hpp"
#include "document/look_alikes.hpp"
#include "document/outline.hpp"
#include "document/syntax_error.hpp"
#include "document/tree_builder.hpp"
#include "util/unicode.hpp"

namespace ml_task {
namespace {

std::optional<Diagnostic> check_encoding(const SourcePtr& source) {
  const std::string_view text = source->text;
  if (const std::optional<std::size_t> bad = find_invalid_utf8(text)) {
    return Diagnostic{.code = "encoding",
                      .message = "the file is not UTF-8 text; it may be GBK or Latin-1",
                      .span = {source, *bad, *bad + 1},
                      .help = "save it as UTF-8; for GBK, `iconv -f GBK -t UTF-8` converts it"};
  }
  // Such bytes mean a binary file, or UTF-16 without its mark.
  const auto* const control =
      std::ranges::find_if(text, [](unsigned char byte) { return byte < '\t'; });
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
  Diagnostic warning{.severity = Severity::Warning,
                     .code = "tab-indent",
                     .message = "the file is indented with tabs, which other YAML readers refuse",
                     .help = "indent with spaces"};
  for (const std::size_t tab_width : {4, 2, 8}) {
    std::vector<Edit> edits = tab_edits(source, tab_width);
    const SourcePtr spaced = make_source(source->name, apply_edits(source, edits));
    Node candidate;
    try {
      candidate = build_tree(spaced);
    } catch (const SyntaxError&) {
      continue;
    }
    if (!reading) {
      reading = std::move(candidate);
      // In the text that was read, since secrets are masked by their places in that.
      const Edit& first = edits.front();
      warning.span = {spaced, first.span.begin, first.span.begin + first.replacement.size()};
      warning.fix = std::move(edits);
    } else if (!same_content(*reading, candidate)) {
      reading.reset();
      break;
    }
  }
  if (!reading) {
    throw SyntaxError({.code = warning.code,
                       .message = "this line is indented with a tab, and it is not clear how far",
                       .span = tab_edits(source, 4).front().span,
                       .help = warning.help});
  }
  diagnostics.add(std::move(warning));
  return std::move(*reading);
}

}  // namespace

std::optional<Node> parse_yaml(const SourcePtr& source, Diagnostics& diagnostics) {
  const std::optional<Diagnostic> unfit = check_encoding(source);
  const std::vector<Diagnostic> problems = unfit ? std::vector{*unfit} : find_look_alikes(source);
  for (const Diagnostic& problem : problems) {
    diagnostics.add(problem);
  }
  if (!problems.empty()) {
    return std::nullopt;
  }
  try {
    const bool has_tab_indents = contains(source->text, "\t") && !tab_edits(source, 4).empty();
    return has_tab_indents ? parse_with_tabs(source, diagnostics) : build_tree(source);
  } catch (SyntaxError& error) {
    diagnostics.add(std::move(error.diagnostic));
    return std::nullopt;
  }
}

}  // namespace ml_task
