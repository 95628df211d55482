#include "sweep/terminal_line.hpp"

#include <algorithm>

namespace ml_task::sweep {
namespace {

class Screen {
 public:
  Strings show(std::string_view line) && {
    while (!line.empty()) {
      std::size_t size = 1;
      if (line.front() == '\r') {
        start_draw();
      } else if (line.front() == '\b') {
        move_back(1);
      } else if (line.front() == '\x1b') {
        size = obey_escape(line);
      } else {
        size = std::min(line.find_first_of("\r\b\x1b"), line.size());
        write(line.substr(0, size));
      }
      line.remove_prefix(size);
    }
    start_draw();
    return std::move(draws_);
  }

 private:
  void start_draw() {
    if (!current_.empty()) {
      draws_.push_back(std::move(current_));
    }
    current_.clear();
    cursor_ = 0;
  }

  void move_back(std::int64_t characters) {
    for (; characters > 0 && cursor_ > 0; --characters) {
      do {
        --cursor_;
      } while (cursor_ > 0 && (current_[cursor_] & 0xC0) == 0x80);  // within a UTF-8 character
    }
    if (cursor_ == 0) {
      start_draw();
    }
  }

  void write(std::string_view text) {
    current_.resize(cursor_);
    current_ += text;
    cursor_ = current_.size();
  }

  /// Returns the size of the escape sequence that `text` starts with.
  std::size_t obey_escape(std::string_view text) {
    if (text.starts_with("\x1b]")) {  // a link or a window's title
      const std::size_t end = std::min(text.find_first_of("\a\x1b", 1), text.size());
      return end + (text.substr(end).starts_with('\a') ? 1 : 0);
    }
    if (!text.starts_with("\x1b[")) {
      const std::size_t size = text.starts_with("\x1b(") ? 3 : 2;
      return std::min(size, text.size());
    }
    const std::size_t end = text.find_first_not_of("0123456789;:?", 2);
    if (end == std::string_view::npos) {
      return text.size();
    }
    if (text[end] == 'D') {
      move_back(parse_integer(text.substr(2, end - 2)).value_or(1));
    } else if (contains("ABEFGH", text.substr(end, 1))) {  // to another row or column
      start_draw();
    }
    return end + 1;
  }

  Strings draws_;
  std::string current_;
  std::size_t cursor_ = 0;
};

}  // namespace

Strings draws_of(std::string_view line) {
  return Screen().show(line);
}

}  // namespace ml_task::sweep
