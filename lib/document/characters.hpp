#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

// Finds odd spaces and closing quotes in text. An odd space looks like a space, or like nothing,
// but YAML takes it for a letter. The non-breaking space that web pages use is one.

namespace ml_task {

/// Returns the size in bytes of the odd space that `text` starts with, or 0.
std::size_t odd_space_at(std::string_view text);

/// Returns `text` without white space, ordinary or odd, at its ends.
std::string_view trim_odd_spaces(std::string_view text);

/// Returns the offset past the quote that closes the one at `begin`, or nothing if none does.
std::optional<std::size_t> end_of_quoted(std::string_view text, std::size_t begin);

}  // namespace ml_task
