#include "util/shown_text.hpp"

#include "util/text.hpp"
#include "util/unicode.hpp"

namespace ml_task {
namespace {

/// GitHub's runner trims all of Unicode's white space.
bool is_white_space(char32_t code) {
  constexpr std::u32string_view others =
      U" \t\v\f\r\u0085\u00A0\u1680\u2028\u2029\u202F\u205F\u3000";
  return (code >= 0x2000 && code <= 0x200A) || others.find(code) != std::u32string_view::npos;
}

std::size_t indentation_of(std::string_view line) {
  std::size_t size = 0;
  while (size < line.size()) {
    const Character character = first_character(line.substr(size));
    if (!is_white_space(character.code)) {
      break;
    }
    size += character.size;
  }
  return size;
}

/// A command's name starts with a letter, so the address `::1` is not a command.
bool starts_with_command(std::string_view text) {
  return text.starts_with("::") && is_identifier(text.substr(2, 1));
}

}  // namespace

std::string without_ci_commands(std::string_view text) {
  std::string result = replace_all(text, "##[", "##\\[");
  if (!contains(result, "::")) {
    return result;
  }
  Strings lines = split(result, '\n');
  for (std::string& line : lines) {
    const std::size_t start = indentation_of(line);
    if (starts_with_command(std::string_view(line).substr(start))) {
      line.insert(start, "\\");
    }
  }
  return join(lines, "\n");
}

std::string printable_line(std::string_view text) {
  return printable(replace_all(text, "\n", " "));
}

std::string printable_message(std::string_view text) {
  Strings lines = split(printable(text), '\n');
  for (std::size_t i = 1; i < lines.size(); ++i) {
    if (!lines[i].empty() && !lines[i].starts_with("  ")) {
      lines[i].insert(0, "  ");
    }
  }
  return join(lines, "\n");
}

}  // namespace ml_task
