#include "document/outline.hpp"

#include <algorithm>
#include <cctype>

#include "document/characters.hpp"
#include "util/text.hpp"
#include "util/unicode.hpp"

namespace ml_task {
namespace {

/// Moves `at` past white space of any kind, and returns its width.
std::size_t skip_spaces(std::string_view line, std::size_t& at, std::size_t tab_width) {
  std::size_t width = 0;
  while (true) {
    const std::string_view rest = line.substr(at);
    if (rest.starts_with(' ')) {
      ++width;
      ++at;
    } else if (rest.starts_with('\t')) {
      width += tab_width - width % tab_width;
      ++at;
    } else if (const std::size_t size = odd_space_at(rest); size > 0) {
      width += display_width(rest.substr(0, size));
      at += size;
    } else {
      return width;
    }
  }
}

/// Returns the size of the plain key, with its colon, that `rest` starts with, or 0.
std::size_t key_size(std::string_view rest) {
  const auto is_in_name = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '_' || letter == '.' || letter == '-';
  };
  std::size_t at = std::ranges::find_if_not(rest, is_in_name) - rest.begin();
  if (at == 0 || rest.starts_with('.') || rest.starts_with('-')) {
    return 0;
  }
  skip_spaces(rest, at, 1);
  constexpr std::string_view full_width_colon = "：";
  if (rest.substr(at).starts_with(full_width_colon)) {
    return at + full_width_colon.size();
  }
  if (!rest.substr(at).starts_with(':')) {
    return 0;
  }
  std::size_t after = at + 1;
  const bool ends_key = after == rest.size() || skip_spaces(rest, after, 1) > 0;
  return ends_key ? at + 1 : 0;
}

class Outliner {
 public:
  Outliner(std::string_view text, std::size_t tab_width) : text_(text), tab_width_(tab_width) {}

  /// `line` is the next line, without its line end, and `begin` is its offset.
  OutlineLine read(std::size_t begin, std::string_view line) {
    if (begin < quoted_end_) {
      return {begin, begin, begin};
    }
    std::size_t at = 0;
    const std::size_t width = skip_spaces(line, at, tab_width_);
    const bool continues_value = owner_width_ && (at == line.size() || width > *owner_width_);
    if (!continues_value) {
      return {begin, begin + at, begin + read_structure(begin, line, at, width)};
    }
    if (is_block_) {
      at = block_indent_size(line, at, *owner_width_);
    }
    return {begin, begin + at, begin + at};
  }

 private:
  /// Returns how much of a block's line is YAML's indentation. The rest of its white space, which
  /// ends at `at`, belongs to the block's text.
  std::size_t block_indent_size(std::string_view line, std::size_t at, std::size_t owner_width) {
    const std::size_t spaces = std::min(line.find_first_not_of(' '), line.size());
    if (spaces > owner_width) {
      at = spaces;
    }
    if (block_indent_.empty() && at < line.size()) {
      block_indent_ = line.substr(0, at);
    }
    if (!block_indent_.empty() && line.starts_with(block_indent_)) {
      return block_indent_.size();
    }
    return at;
  }

  /// Reads the dashes and the key that follow an indentation of `width`, which ends at `at`.
  /// Returns where the value starts.
  std::size_t read_structure(std::size_t begin, std::string_view line, std::size_t at,
                             std::size_t width) {
    std::size_t owner_width = width;
    while (line.substr(at).starts_with('-')) {
      std::size_t after = at + 1;
      if (skip_spaces(line, after, 1) == 0) {
        break;
      }
      owner_width = width;
      width += count_characters(line.substr(at, after - at));
      at = after;
    }
    if (const std::size_t size = key_size(line.substr(at)); size > 0) {
      owner_width = width;
      at += size;
      skip_spaces(line, at, 1);
    }
    start_value(begin, line, at, owner_width);
    return at;
  }

  /// Notes how the value at `start` may go on over the next lines.
  void start_value(std::size_t begin, std::string_view line, std::size_t start,
                   std::size_t owner_width) {
    if (line.substr(start).starts_with('&')) {
      start = std::min(line.find(' ', start), line.size());
      skip_spaces(line, start, 1);
    }
    const std::string_view value = line.substr(start);
    is_block_ = value.starts_with('|') || value.starts_with('>');
    block_indent_ = {};
    owner_width_.reset();
    if (value.starts_with('"') || value.starts_with('\'')) {
      quoted_end_ = end_of_quoted(text_, begin + start).value_or(text_.size());
      return;
    }
    const bool has_no_text = value.empty() || value.starts_with('#') || value == "-" ||
                             value.starts_with("<<") || line.starts_with("---") ||
                             trim(line).ends_with(':');
    if (!has_no_text) {
      owner_width_ = owner_width;
    }
  }

  std::string_view text_;
  std::size_t tab_width_;
  std::size_t quoted_end_ = 0;
  /// The indentation of the key or dash whose value is open. Lines indented further continue it.
  std::optional<std::size_t> owner_width_;
  bool is_block_ = false;
  std::string_view block_indent_;
};

}  // namespace

std::vector<OutlineLine> outline(std::string_view text, std::size_t tab_width) {
  Outliner outliner(text, tab_width);
  std::vector<OutlineLine> lines;
  for (std::size_t begin = 0; begin < text.size();) {
    const std::size_t end = std::min(text.find('\n', begin), text.size());
    std::string_view line = text.substr(begin, end - begin);
    if (line.ends_with('\r')) {
      line.remove_suffix(1);
    }
    if (!trim(line).empty()) {
      lines.push_back(outliner.read(begin, line));
    }
    begin = end + 1;
  }
  return lines;
}

}  // namespace ml_task
