#include "document/characters.hpp"

#include "util/text.hpp"
#include "util/unicode.hpp"

namespace ml_task {

std::size_t odd_space_at(std::string_view text) {
  if (text.empty() || static_cast<unsigned char>(text.front()) < 0x80) {
    return 0;
  }
  const auto [code, size, valid] = first_character(text);
  const bool is_odd = code == 0xA0 || (code >= 0x2000 && code <= 0x200B) || code == 0x202F ||
                      code == 0x2060 || code == 0x3000 || code == 0xFEFF;
  return valid && is_odd ? size : 0;
}

std::string_view trim_odd_spaces(std::string_view text) {
  std::size_t size_before = 0;
  do {
    size_before = text.size();
    text = trim(text.substr(odd_space_at(text)));
    for (std::size_t size = 2; size <= 3; ++size) {  // An odd space has two or three bytes.
      if (size <= text.size() && odd_space_at(text.substr(text.size() - size)) == size) {
        text.remove_suffix(size);
      }
    }
  } while (text.size() != size_before);
  return text;
}

std::optional<std::size_t> end_of_quoted(std::string_view text, std::size_t begin) {
  const char quote = text[begin];
  const std::string_view escape = quote == '"' ? "\\" : "''";
  for (std::size_t at = begin + 1; at < text.size(); ++at) {
    if (text.substr(at).starts_with(escape)) {
      ++at;
    } else if (text[at] == quote) {
      return at + 1;
    }
  }
  return std::nullopt;
}

}  // namespace ml_task
