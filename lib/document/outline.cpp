#include "document/outline.hpp"

#include <algorithm>
#include <cctype>

#include "util/text.hpp"
#include "util/unicode.hpp"

namespace ml_task {
namespace {

/// Moves `at` past white space of any kind, and returns its width.
std::size_t skip_spaces(std::string_view line, std::size_t& at, std::size_t tab_width) {
  for (std::size_t width = 0;;) {
    const std::string_view rest = line.substr(at);
    const std::size_t size =
        rest.starts_with(' ') || rest.starts_with('\t') ? 1 : odd_space_at(rest);
    if (size == 0) {
      return width;
    }
    width += rest.starts_with('\t') ? tab_width - width % tab_width
                                    : display_width(rest.substr(0, size));
    at += size;
  }
}

/// The size of a plain key, with its colon, that `rest` starts with; 0 if none.
std::size_t key_size(std::string_view rest) {
  std::size_t at = 0;
  while (at < rest.size() && (std::isalnum(static_cast<unsigned char>(rest[at])) != 0 ||
                              rest[at] == '_' || (at > 0 && contains(".-", rest.substr(at, 1))))) {
    ++at;
  }
  const bool has_name = at > 0;
  skip_spaces(rest, at, 1);
  if (has_name && rest.substr(at).starts_with("：")) {
    return at + std::string_view("：").size();
  }
  std::size_t after = at + 1;
  const bool has_colon = has_name && rest.substr(at).starts_with(':') &&
                         (after == rest.size() || skip_spaces(rest, after, 1) > 0);
  return has_colon ? at + 1 : 0;
}

class Outliner {
 public:
  Outliner(std::string_view text, std::size_t tab_width) : text_(text), tab_width_(tab_width) {}

  OutlineLine read(std::size_t begin, std::string_view line) {
    std::size_t at = 0;
    const std::size_t width = skip_spaces(line, at, tab_width_);
    if (begin < quoted_end_) {
      return {begin, begin, begin};
    }
    if (owner_width_ && (at == line.size() || width > *owner_width_)) {
      // Where plain spaces indent a block far enough, what follows them is its text.
      const std::size_t spaces = std::min(line.find_first_not_of(' '), line.size());
      at = is_block_ && spaces > *owner_width_ ? spaces : at;
      if (is_block_ && block_indent_.empty() && at < line.size()) {
        block_indent_ = line.substr(0, at);
      }
      at = !block_indent_.empty() && line.starts_with(block_indent_) ? block_indent_.size() : at;
      return {begin, begin + at, begin + at};
    }
    return {begin, begin + at, begin + read_structure(begin, line, at, width)};
  }

 private:
  /// Returns where the value starts.
  std::size_t read_structure(std::size_t begin, std::string_view line, std::size_t at,
                             std::size_t width) {
    std::size_t owner = width;
    for (std::size_t after = at + 1;
         line.substr(at).starts_with('-') && skip_spaces(line, after, 1) > 0; after = at + 1) {
      owner = width;
      width += count_characters(line.substr(at, after - at));
      at = after;
    }
    if (const std::size_t size = key_size(line.substr(at)); size > 0) {
      owner = width;
      at += size;
      skip_spaces(line, at, 1);
    }
    std::size_t start = at;
    if (line.substr(start).starts_with('&')) {
      start = std::min(line.find(' ', start), line.size());
      skip_spaces(line, start, 1);
    }
    const char first = start < line.size() ? line[start] : '#';
    is_block_ = first == '|' || first == '>';
    block_indent_ = {};
    owner_width_.reset();
    if (first == '"' || first == '\'') {
      quoted_end_ = end_of_quoted(text_, begin + start).value_or(text_.size());
    } else if (first != '#' && !line.starts_with("---") && !line.substr(start).starts_with("<<") &&
               !trim(line).ends_with(':') && line.substr(start) != "-") {
      owner_width_ = owner;
    }
    return at;
  }

  std::string_view text_;
  std::size_t tab_width_;
  std::size_t quoted_end_ = 0;
  std::optional<std::size_t> owner_width_;  ///< lines indented further continue its value
  bool is_block_ = false;
  std::string_view block_indent_;
};

}  // namespace

std::vector<OutlineLine> outline(std::string_view text, std::size_t tab_width) {
  Outliner outliner(text, tab_width);
  std::vector<OutlineLine> lines;
  for (std::size_t begin = 0; begin < text.size();) {
    const std::size_t end = std::min(text.find('\n', begin), text.size());
    const std::string_view line = text.substr(begin, end - begin);
    if (!trim(line).empty()) {
      lines.push_back(
          outliner.read(begin, line.substr(0, line.size() - (line.ends_with('\r') ? 1 : 0))));
    }
    begin = end + 1;
  }
  return lines;
}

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
  for (std::size_t before = 0; before != text.size();) {
    before = text.size();
    text = trim(text.substr(odd_space_at(text)));
    for (const std::size_t size : {2, 3}) {
      if (size <= text.size() && odd_space_at(text.substr(text.size() - size)) == size) {
        text.remove_suffix(size);
      }
    }
  }
  return text;
}

bool is_barred_from_yaml(char32_t code) {
  return is_control(code) || code == 0x2028 || code == 0x2029 || code == 0xFFFE || code == 0xFFFF;
}

std::optional<std::size_t> end_of_quoted(std::string_view text, std::size_t begin) {
  const char quote = text[begin];
  for (std::size_t at = begin + 1; at < text.size(); ++at) {
    if (quote == '"' ? text[at] == '\\' : text.substr(at).starts_with("''")) {
      ++at;
    } else if (text[at] == quote) {
      return at + 1;
    }
  }
  return std::nullopt;
}

}  // namespace ml_task
