#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

// A rough reading of YAML, line by line, that still works where the parser would give up.

namespace ml_task {

/// Offsets into the text.
struct OutlineLine {
  std::size_t begin = 0;
  std::size_t indent_end = 0;  ///< of YAML's indentation; a script's own, within a block, is text
  std::size_t value = 0;       ///< past dashes, key and colon; `indent_end` within a long value
};

std::vector<OutlineLine> outline(std::string_view text, std::size_t tab_width);

/// The size in bytes of the white space that `text` starts with, if that is a kind that looks like
/// a space, or like nothing, but that YAML takes for a letter. Otherwise 0.
std::size_t odd_space_at(std::string_view text);

/// `text` without white space, ordinary or odd, at its ends.
std::string_view trim_odd_spaces(std::string_view text);

/// Whether YAML readers refuse the character, or some take it for a line end. Tab, line feed and
/// carriage return count too, since they change in some places.
bool is_barred_from_yaml(char32_t code);

/// The offset past the quote that closes the one at `begin`.
std::optional<std::size_t> end_of_quoted(std::string_view text, std::size_t begin);

}  // namespace ml_task
