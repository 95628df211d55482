#include "document/yaml_text.hpp"

#include <algorithm>

#include "document/outline.hpp"
#include "util/text.hpp"
#include "util/unicode.hpp"

namespace ml_task {
namespace {

/// Neither UTF-8 text nor an escape can give this byte.
constexpr char hidden_question_mark = '\xF8';

/// Returns whether the `?` at `at` could be YAML's sign for a key, as in `? key` and `{? key}`.
bool may_start_key(std::string_view text, std::size_t at) {
  if (!trim(text.substr(at + 1, 1)).empty()) {
    return false;
  }
  const std::size_t previous = text.substr(0, at).find_last_not_of(" \t");
  return previous == std::string_view::npos || contains("\n-?:[{,", text.substr(previous, 1));
}

/// In `- &name |`, yaml-cpp takes the anchor (or a tag) for the start of a key, and then wants the
/// block to be indented further than that. After a tab it looks for no key.
void put_tabs_before_anchored_blocks(std::string& text) {
  if (!contains(text, " &") && !contains(text, " !!")) {
    return;
  }
  for (const OutlineLine& line : outline(text, 1)) {
    const std::string_view start =
        std::string_view(text).substr(line.begin, line.value - line.begin);
    if (!trim(start).ends_with('-') || (text[line.value] != '&' && text[line.value] != '!')) {
      continue;
    }
    const std::size_t next = text.find_first_not_of(' ', text.find_first_of(" \n", line.value));
    if (next != std::string::npos && (text[next] == '|' || text[next] == '>')) {
      text[line.value - 1] = '\t';
    }
  }
}

}  // namespace

std::string text_for_parser(std::string_view source) {
  std::string text(source);
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '\r' && text[at + 1] != '\n') {
      text[at] = '\n';
    } else if (text[at] == '?' && !may_start_key(text, at)) {
      text[at] = hidden_question_mark;
    }
  }
  put_tabs_before_anchored_blocks(text);
  if (text.ends_with('?')) {
    text += '\n';  // yaml-cpp wants white space after the sign.
  }
  return text;
}

bool replace_harmless_tabs(std::string& text, std::size_t offset) {
  const std::string_view all = text;
  const std::size_t line_begin = all.substr(0, offset).rfind('\n') + 1;
  const std::string_view line = all.substr(line_begin, all.find('\n', offset) - line_begin);
  const std::size_t end = std::min(line.find_first_not_of(" \t-"), line.size());
  const std::size_t tab = line.find('\t');
  if (tab >= end) {
    return false;
  }
  const std::string_view content = trim(line);
  const bool follows_dash = contains(line.substr(0, tab), "-");
  if (!follows_dash && !content.empty() && !content.starts_with('#')) {
    return false;
  }
  std::replace(&text[line_begin], &text[line_begin + end], '\t', ' ');
  return true;
}

std::string restore_value(std::string_view value) {
  std::string text;
  while (const std::optional<std::size_t> bad = find_invalid_utf8(value)) {
    text += value.substr(0, *bad);
    if (value[*bad] == hidden_question_mark) {
      text += '?';
    } else {  // yaml-cpp turns the escapes \_ and \N into Latin-1.
      append_utf8(text, static_cast<unsigned char>(value[*bad]));
    }
    value.remove_prefix(*bad + 1);
  }
  text += value;
  return text;
}

}  // namespace ml_task
