#include "document/tab_indents.hpp"

#include <array>

#include "document/edit.hpp"
#include "document/outline.hpp"
#include "document/syntax_error.hpp"
#include "document/yaml_reader.hpp"

namespace ml_task {
namespace {

/// `--fix` uses the first of these that gives a document.
constexpr std::array<std::size_t, 3> usual_tab_widths{4, 2, 8};

/// Returns the edits that turn indenting tabs into spaces. Tabs before a comment do no harm, so
/// they count only after another line has needed an edit.
std::vector<Edit> tab_edits(const SourcePtr& source, std::size_t tab_width) {
  std::vector<Edit> edits;
  for (const OutlineLine& line : outline(source->text, tab_width)) {
    const Span indent{source, line.begin, line.indent_end};
    const bool is_comment = source->text[indent.end] == '#';
    if (!contains(indent.text(), "\t") || (is_comment && edits.empty())) {
      continue;
    }
    std::size_t width = 0;
    for (const char space : indent.text()) {
      width += space == '\t' ? tab_width - width % tab_width : 1;
    }
    edits.push_back({indent, std::string(width, ' ')});
  }
  return edits;
}

/// A document that was read after its tabs had been turned into spaces.
struct TabReading {
  Node document;
  std::vector<Edit> edits;
  /// The first line's new indentation. It is a place in the text that was read, because secrets are
  /// masked by their places in that text.
  Span first_indent;
};

/// Returns nothing if the source is not YAML at this width.
std::optional<TabReading> read_at_tab_width(const SourcePtr& source, std::size_t tab_width) {
  std::vector<Edit> edits = tab_edits(source, tab_width);
  if (edits.empty()) {
    return std::nullopt;
  }
  const SourcePtr spaced = make_source(source->name, apply_edits(source, edits));
  const std::size_t begin = edits.front().span.begin;
  const Span first_indent{spaced, begin, begin + edits.front().replacement.size()};
  try {
    Node document = read_yaml(spaced);
    return TabReading{std::move(document), std::move(edits), first_indent};
  } catch (const SyntaxError&) {
    return std::nullopt;
  }
}

/// Returns nothing unless all the usual widths that give a document give the same one.
std::optional<TabReading> read_at_usual_widths(const SourcePtr& source) {
  std::optional<TabReading> first;
  for (const std::size_t tab_width : usual_tab_widths) {
    std::optional<TabReading> reading = read_at_tab_width(source, tab_width);
    if (!first) {
      first = std::move(reading);
    } else if (reading && !same_content(first->document, reading->document)) {
      return std::nullopt;
    }
  }
  return first;
}

}  // namespace

std::optional<Node> read_tab_indented(const SourcePtr& source, Diagnostics& diagnostics) {
  if (!contains(source->text, "\t")) {
    return std::nullopt;
  }
  const std::vector<Edit> edits = tab_edits(source, usual_tab_widths.front());
  if (edits.empty()) {
    return std::nullopt;
  }
  std::optional<TabReading> reading = read_at_usual_widths(source);
  if (!reading) {
    throw SyntaxError({.code = "tab-indent",
                       .message = "this line is indented with a tab, and it is not clear how far",
                       .span = edits.front().span,
                       .help = "indent with spaces"});
  }
  diagnostics.add({.severity = Severity::Warning,
                   .code = "tab-indent",
                   .message = "the file is indented with tabs, which other YAML readers refuse",
                   .span = reading->first_indent,
                   .help = "indent with spaces",
                   .fix = std::move(reading->edits)});
  return std::move(reading->document);
}

}  // namespace ml_task
