#include "document/render.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "util/shown_text.hpp"
#include "util/text.hpp"
#include "util/unicode.hpp"

namespace ml_task {
namespace {

Style style_of(Severity severity) {
  if (severity == Severity::Note) {
    return Style::Cyan;
  }
  return severity == Severity::Warning ? Style::Yellow : Style::Red;
}

std::string place_of(const Span& span) {
  if (!span.source) {
    return "";
  }
  if (!span.source->is_file) {
    return span.source->name + ": ";
  }
  const Position position = span.position();
  return fmt::format("{}:{}:{}: ", span.source->name, position.line, position.column);
}

class Renderer {
 public:
  Renderer(const std::vector<Span>& concealed, Palette palette)
      : concealed_(concealed), palette_(palette) {}

  [[nodiscard]] std::string render(const Diagnostic& diagnostic) const {
    const bool is_note = diagnostic.severity == Severity::Note;
    std::string text =
        palette_.paint(Style::Bold, printable_line(is_note ? "" : place_of(diagnostic.span)));
    text += render_severity(diagnostic.severity, palette_) + " " +
            printable_message(diagnostic.message);
    if (!is_note) {
      text += palette_.paint(Style::Dim, " [" + diagnostic.code + "]");
    }
    text += '\n';
    if (!is_note) {
      text += excerpt(diagnostic.span, '^', "", style_of(diagnostic.severity));
    }
    for (const Label& label : diagnostic.labels) {
      text += excerpt(label.span, '-', " " + printable_line(label.text), Style::Cyan);
    }
    if (!diagnostic.help.empty()) {
      text += fmt::format("  {} {}\n", palette_.paint(Style::Cyan, "help:"),
                          replace_all(printable(diagnostic.help), "\n", "\n    "));
    }
    return text;
  }

 private:
  /// The bytes [begin, end) of the span's source, fit to show.
  [[nodiscard]] std::string shown(const Span& span, std::size_t begin, std::size_t end) const {
    std::string text = span.source->text.substr(begin, end - begin);
    for (const Span& secret : concealed_) {
      if (secret.source == span.source) {
        for (auto at = std::max(secret.begin, begin); at < std::min(secret.end, end); ++at) {
          text[at - begin] = '*';
        }
      }
    }
    return printable(text);
  }

  [[nodiscard]] std::string excerpt(const Span& span, char marker, const std::string& label,
                                    Style style) const {
    constexpr std::size_t widest_part = 70;
    if (!span.source || span.source->text.empty()) {
      return "";
    }
    const Span line = span.line();
    const std::size_t end = std::min(span.end, line.end);
    std::string before = shown(span, line.begin, span.begin);
    if (const std::size_t length = count_characters(before); length > widest_part) {
      before.replace(0, first_characters(before, length - widest_part).size(), "…");
    }
    const std::string rest = fit_width(shown(span, span.begin, line.end), widest_part);
    const std::size_t marked =
        std::min(display_width(shown(span, span.begin, end)), display_width(rest));
    const std::string number = span.source->is_file ? std::to_string(span.position().line) : "";
    return fmt::format(
        "{} {}{}\n{} {}{}\n", palette_.paint(Style::Dim, fmt::format("{:>5} |", number)), before,
        rest, palette_.paint(Style::Dim, "      |"), std::string(display_width(before), ' '),
        palette_.paint(style, std::string(std::max<std::size_t>(marked, 1), marker) + label));
  }

  const std::vector<Span>& concealed_;
  Palette palette_;
};

}  // namespace

std::string render_severity(Severity severity, Palette palette) {
  return palette.paint(style_of(severity), fmt::format("{}:", severity_name(severity)));
}

std::string render(const Diagnostics& diagnostics, Palette palette, Severity least) {
  const Renderer renderer(diagnostics.concealed(), palette);
  std::string text;
  for (const Diagnostic& diagnostic : diagnostics.sorted()) {
    text += diagnostic.severity < least ? "" : renderer.render(diagnostic);
  }
  return text;
}

void throw_if_errors(const Diagnostics& diagnostics, ErrorKind kind, const Source& source) {
  if (diagnostics.has_errors()) {
    throw Error(kind,
                fmt::format("{} is not valid\n{}", source.name, trim(render(diagnostics, {}))));
  }
}

}  // namespace ml_task
