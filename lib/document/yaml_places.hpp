#pragma once

#include <cstddef>
#include <string_view>

// yaml-cpp says where a value starts, and no more. These functions find the other places in the
// text that diagnostics and fixes need: to replace the value in "a: &x b  # c", a fix must know
// where the anchor and the value end. All take and return offsets in bytes.

namespace ml_task {

inline constexpr std::string_view yaml_white_space = " \t\r\n";

/// Returns the next character that is not white space, in a comment, or one of `signs`.
std::size_t next_content(std::string_view text, std::size_t at, std::string_view signs = "");

/// Returns what follows the anchor or tag at `at`.
std::size_t after_anchor_or_tag(std::string_view text, std::size_t at);

/// Returns the column of the offset, counted from 0.
int column_of(std::string_view text, std::size_t at);

/// Returns the first key or dash of the collection that starts at `start`. If the collection has an
/// anchor or a tag, that is on a later line.
std::size_t first_entry(std::string_view text, std::size_t start);

/// Returns the end of the last visible character of a value without quotes, whose text is at `at`.
std::size_t end_of_unquoted(std::string_view text, std::size_t at, std::string_view value);

/// Returns the end of the dash of an empty item. yaml-cpp places such an item at what comes `next`.
std::size_t place_of_empty_item(std::string_view text, std::size_t next);

}  // namespace ml_task
