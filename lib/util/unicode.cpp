#include "util/unicode.hpp"

#include <utf8.h>
#include <utf8proc.h>

#include <algorithm>
#include <iterator>

#include "util/shown_text.hpp"

namespace ml_task {
namespace {

constexpr char32_t replacement_character = 0xFFFD;

/// Matches the bidirectional controls, which reorder a line, and line and paragraph separators.
bool is_layout_control(char32_t code) {
  return code == 0x061C || code == 0x200E || code == 0x200F || (code >= 0x2028 && code <= 0x202E) ||
         (code >= 0x2066 && code <= 0x2069);
}

/// What a reader sees as one character, such as a letter with its accents or a joined emoji.
struct Grapheme {
  std::size_t size = 0;   ///< in bytes
  std::size_t width = 0;  ///< in terminal columns
};

std::size_t width_of(char32_t code) {
  constexpr char32_t emoji_selector = 0xFE0F;  // It widens the character before it, as in ⚠️.
  if (is_control(code) || code == emoji_selector) {
    return 1;
  }
  return utf8proc_charwidth(static_cast<utf8proc_int32_t>(code));
}

Grapheme first_grapheme(std::string_view text) {
  constexpr std::size_t max_width = 2;
  Grapheme grapheme;
  utf8proc_int32_t previous = 0;
  utf8proc_int32_t state = 0;
  while (grapheme.size < text.size()) {
    const Character character = first_character(text.substr(grapheme.size));
    const auto code = static_cast<utf8proc_int32_t>(character.code);
    if (grapheme.size > 0 && utf8proc_grapheme_break_stateful(previous, code, &state)) {
      break;
    }
    grapheme.size += character.size;
    grapheme.width = std::min(grapheme.width + width_of(character.code), max_width);
    previous = code;
  }
  return grapheme;
}

/// Half of a surrogate pair becomes a byte that is not UTF-8, so that readers can point at it.
std::string from_utf16(std::string_view bytes, bool little_endian) {
  std::u16string units;
  for (std::size_t at = 0; at + 1 < bytes.size(); at += 2) {
    const auto low = static_cast<unsigned char>(bytes[little_endian ? at : at + 1]);
    const auto high = static_cast<unsigned char>(bytes[little_endian ? at + 1 : at]);
    units += static_cast<char16_t>(high << 8U | low);
  }
  std::string text;
  std::u16string_view rest = units;
  while (true) {
    std::string valid;
    try {
      utf8::utf16to8(rest.begin(), rest.end(), std::back_inserter(valid));
      return text + valid;
    } catch (const utf8::invalid_utf16&) {
      text += valid + '\xFF';
      rest.remove_prefix(utf8::utf8to16(valid).size() + 1);
    }
  }
}

}  // namespace

Character first_character(std::string_view text) {
  constexpr std::size_t max_size = 4;
  if (find_invalid_utf8(text.substr(0, max_size)) == 0U) {
    return {.code = replacement_character, .size = 1, .valid = false};
  }
  const char* end = text.data();
  const char32_t code = utf8::unchecked::next(end);
  return {.code = code, .size = static_cast<std::size_t>(end - text.data())};
}

void append_utf8(std::string& text, char32_t code) {
  utf8::unchecked::append(code, std::back_inserter(text));
}

std::optional<std::size_t> find_invalid_utf8(std::string_view text) {
  const std::size_t offset = utf8::find_invalid(text);
  if (offset == std::string_view::npos) {
    return std::nullopt;
  }
  return offset;
}

std::size_t count_characters(std::string_view text) {
  std::size_t count = 0;
  for (; !text.empty(); text.remove_prefix(first_character(text).size)) {
    ++count;
  }
  return count;
}

std::string_view first_characters(std::string_view text, std::size_t count) {
  std::size_t end = 0;
  for (; end < text.size() && count > 0; --count) {
    end += first_character(text.substr(end)).size;
  }
  return text.substr(0, end);
}

std::string decode_text_file(std::string bytes) {
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) {
    return from_utf16(std::string_view(bytes).substr(2), bytes.front() == '\xFF');
  }
  if (bytes.starts_with("\xEF\xBB\xBF")) {
    bytes.erase(0, 3);
  }
  return bytes;
}

std::size_t display_width(std::string_view text) {
  std::size_t width = 0;
  while (!text.empty()) {
    const Grapheme grapheme = first_grapheme(text);
    width += grapheme.width;
    text.remove_prefix(grapheme.size);
  }
  return width;
}

std::string fit_width(std::string_view text, std::size_t width) {
  if (display_width(text) <= width) {
    return std::string(text);
  }
  std::size_t end = 0;
  std::size_t used = 0;
  while (true) {
    const Grapheme grapheme = first_grapheme(text.substr(end));
    used += grapheme.width;
    if (used >= width) {
      return std::string(text.substr(0, end)) + "…";
    }
    end += grapheme.size;
  }
}

bool is_control(char32_t code) {
  return code < 0x20 || (code >= 0x7F && code <= 0x9F);
}

std::string without_controls(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const Character character = first_character(text);
    if (character.code == '\t') {
      result += ' ';
    } else {
      const bool unsafe = (is_control(character.code) && character.code != '\n') ||
                          is_layout_control(character.code);
      append_utf8(result, unsafe ? replacement_character : character.code);
    }
    text.remove_prefix(character.size);
  }
  return result;
}

std::string printable(std::string_view text) {
  return without_ci_commands(without_controls(text));
}

}  // namespace ml_task
