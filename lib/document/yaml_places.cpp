#include "document/yaml_places.hpp"

#include <algorithm>

#include "util/text.hpp"

namespace ml_task {

std::size_t next_content(std::string_view text, std::size_t at, std::string_view signs) {
  while (at < text.size()) {
    const std::string_view letter = text.substr(at, 1);
    if (letter == "#") {
      at = text.find('\n', at);
    } else if (contains(yaml_white_space, letter) || contains(signs, letter)) {
      ++at;
    } else {
      return at;
    }
  }
  return text.size();
}

std::size_t after_anchor_or_tag(std::string_view text, std::size_t at) {
  return next_content(text, text.find_first_of(yaml_white_space, at));
}

int column_of(std::string_view text, std::size_t at) {
  const std::size_t line = text.substr(0, at).rfind('\n') + 1;
  return static_cast<int>(at - line);
}

std::size_t first_entry(std::string_view text, std::size_t start) {
  std::size_t entry = start;
  std::size_t at = start;
  while (at < text.size() && (text[at] == '&' || text[at] == '!')) {
    const std::size_t next = after_anchor_or_tag(text, at);
    if (contains(text.substr(at, next - at), "\n")) {
      entry = next;
    }
    at = next;
  }
  return entry;
}

std::size_t end_of_unquoted(std::string_view text, std::size_t at, std::string_view value) {
  // Without quotes there are no escapes, so the value differs from its text in white space alone.
  const auto is_visible = [](char letter) {
    return letter != ' ' && letter != '\t' && letter != '\r' && letter != '\n';
  };
  for (auto left = std::ranges::count_if(value, is_visible); left > 0 && at < text.size(); ++at) {
    if (is_visible(text[at])) {
      --left;
    }
  }
  return at;
}

std::size_t place_of_empty_item(std::string_view text, std::size_t next) {
  for (std::size_t end = next; end > 0;) {
    const std::size_t begin = text.substr(0, end - 1).rfind('\n') + 1;
    const std::string_view line = text.substr(begin, end - begin);
    const std::size_t dash = line.substr(0, line.find('#')).rfind('-');
    if (dash != std::string_view::npos) {
      return begin + dash + 1;
    }
    end = begin;
  }
  return next;
}

}  // namespace ml_task
