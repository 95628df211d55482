#include "document/look_alikes.hpp"

#include <algorithm>

#include "document/characters.hpp"
#include "document/outline.hpp"
#include "util/json.hpp"
#include "util/unicode.hpp"

namespace ml_task {
namespace {

bool is_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; });
}

/// Returns one diagnostic for all the edits, at the place of the first.
Diagnostic summarise(const char* code, const char* problem, const char* help,
                     std::vector<Edit> edits) {
  Diagnostic diagnostic{.code = code, .message = problem, .span = edits.front().span, .help = help};
  if (edits.size() > 1) {
    const auto others = static_cast<double>(edits.size() - 1);
    diagnostic.message += ", here and in " + count_of(others, "more place");
  }
  diagnostic.fix = std::move(edits);
  return diagnostic;
}

/// Returns the text with ASCII in place of full-width letters, digits and signs.
std::string half_width(std::string_view text) {
  constexpr char32_t first_full_width = 0xFF01;
  constexpr char32_t last_full_width = 0xFF5E;
  std::string result;
  while (!text.empty()) {
    const auto [code, size, valid] = first_character(text);
    if (code >= first_full_width && code <= last_full_width) {
      result += static_cast<char>(code - first_full_width + '!');
    } else {
      result += text.starts_with("。") ? "." : text.substr(0, size);
    }
    text.remove_prefix(size);
  }
  return result;
}

std::optional<std::string_view> inside_curly_quotes(std::string_view text) {
  constexpr std::size_t quote_size = std::string_view("“").size();
  const auto is_quote = [](std::string_view end) {
    return end == "“" || end == "”" || end == "‘" || end == "’";
  };
  if (text.size() < 2 * quote_size || !is_quote(text.substr(0, quote_size)) ||
      !is_quote(text.substr(text.size() - quote_size))) {
    return std::nullopt;
  }
  return text.substr(quote_size, text.size() - 2 * quote_size);
}

}  // namespace

std::vector<Diagnostic> find_look_alikes(const SourcePtr& source) {
  const std::string_view text = source->text;
  if (is_ascii(text)) {
    return {};
  }
  constexpr std::string_view full_width_colon = "：";
  std::vector<Edit> spaces;
  std::vector<Edit> colons;
  for (const OutlineLine& line : outline(text, 4)) {
    for (std::size_t at = line.begin; at < line.value; ++at) {
      if (const std::size_t size = odd_space_at(text.substr(at))) {
        const std::size_t width = display_width(text.substr(at, size));
        spaces.push_back({{source, at, at + size}, std::string(width, ' ')});
      } else if (text.substr(at).starts_with(full_width_colon)) {
        const std::size_t end = at + full_width_colon.size();
        const bool has_space_after = end < line.value || trim(text.substr(end, 1)).empty();
        colons.push_back({{source, at, end}, has_space_after ? ":" : ": "});
      }
    }
  }
  std::vector<Diagnostic> found;
  if (!spaces.empty()) {
    found.push_back(summarise(
        "odd-space",
        "a non-breaking, full-width or zero-width space stands where YAML needs an ordinary one",
        "use ordinary spaces", std::move(spaces)));
  }
  if (!colons.empty()) {
    found.push_back(summarise("full-width", "a key ends with the full-width colon `：`",
                              "write `: `", std::move(colons)));
  }
  return found;
}

std::optional<Diagnostic> find_look_alike(const Node& scalar, bool is_text) {
  const bool is_unquoted = scalar.kind == Node::Kind::Scalar && !scalar.quoted;
  const bool is_in_file = scalar.span.source && scalar.span.source->is_file;
  if (!is_unquoted || !is_in_file || is_ascii(scalar.text)) {
    return std::nullopt;
  }
  if (const std::string_view bare = trim_odd_spaces(scalar.text); bare != scalar.text) {
    return summarise(
        "odd-space", "the value starts or ends with a non-breaking, full-width or zero-width space",
        "remove it; if it is meant, put the value in quotes", {{scalar.span, std::string(bare)}});
  }
  if (const std::optional<std::string_view> inside = inside_curly_quotes(scalar.text)) {
    return summarise("full-width", "the value is in curly quotes, which YAML takes for part of it",
                     "use straight quotes; if these are meant, put straight ones around them",
                     {{scalar.span, to_compact_json(*inside)}});
  }
  const std::string plain = half_width(scalar.text);
  if (!is_text && plain != scalar.text) {
    return summarise("full-width", "the value has full-width characters",
                     "type it again with the input method off", {{scalar.span, plain}});
  }
  return std::nullopt;
}

std::optional<Diagnostic> find_full_width_comma(const Node& list) {
  std::vector<Edit> edits;
  for (const Node& item : list.items) {
    if (list.span.text().starts_with('[') && !item.quoted && contains(item.text, "，")) {
      edits.push_back({item.span, replace_all(item.span.text(), "，", ", ")});
    }
  }
  if (edits.empty()) {
    return std::nullopt;
  }
  return summarise("full-width", "the full-width comma `，` does not separate a list's items",
                   "write `, `; if it is meant, put the item in quotes", std::move(edits));
}

}  // namespace ml_task
