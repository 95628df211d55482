#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

// Tells YAML's own indentation and punctuation from the text of values, line by line. It works on
// files that the parser refuses, so that tabs and look-alike characters can be found and fixed.

namespace ml_task {

/// The parts of a line that is not empty, as offsets into the text.
struct OutlineLine {
  std::size_t begin = 0;
  std::size_t indent_end = 0;  ///< of YAML's indentation; a script's own, within a block, is text
  std::size_t value = 0;       ///< past dashes, key and colon; `indent_end` within a long value
};

std::vector<OutlineLine> outline(std::string_view text, std::size_t tab_width);

/// An odd space looks like a space, or like nothing, but YAML takes it for a letter. Returns the
/// size in bytes of the one that `text` starts with, or 0.
std::size_t odd_space_at(std::string_view text);

/// Returns `text` without white space, ordinary or odd, at its ends.
std::string_view trim_odd_spaces(std::string_view text);

/// Whether YAML readers refuse the character, or some take it for a line end. Tab, line feed and
/// carriage return count too, since they change in some places.
bool is_barred_from_yaml(char32_t code);

/// Returns the offset past the quote that closes the one at `begin`, or nothing if none does.
std::optional<std::size_t> end_of_quoted(std::string_view text, std::size_t begin);

}  // namespace ml_task
