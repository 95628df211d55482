#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

// Decodes, measures and cleans Unicode text, in the same way in every locale.

namespace ml_task {

/// One character of UTF-8 text. A byte that is not part of valid UTF-8 is a character of its own.
struct Character {
  char32_t code = 0;
  std::size_t size = 1;
  bool valid = true;
};

/// `text` must not be empty.
Character first_character(std::string_view text);
void append_utf8(std::string& text, char32_t code);

/// Returns the offset of the first byte that is not valid UTF-8.
std::optional<std::size_t> find_invalid_utf8(std::string_view text);
std::size_t count_characters(std::string_view text);
std::string_view first_characters(std::string_view text, std::size_t count);

/// Drops a byte order mark, and converts UTF-16 to UTF-8. Other bytes pass through.
std::string decode_text_file(std::string bytes);

/// Returns the terminal columns that `text` takes: two for a Chinese character or an emoji.
std::size_t display_width(std::string_view text);
/// Cuts `text` to `width` columns, ending it with an ellipsis if anything was lost.
std::string fit_width(std::string_view text, std::size_t width);

bool is_control(char32_t code);
/// A tab becomes a space. Every other control character except a line feed becomes U+FFFD, as do
/// the bidirectional controls.
std::string without_controls(std::string_view text);
/// Makes text from a file or a server safe to show. It is without_controls(), and commands for a CI
/// runner are escaped.
std::string printable(std::string_view text);

}  // namespace ml_task
