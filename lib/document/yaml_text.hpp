#pragma once

#include <cstddef>
#include <string>
#include <string_view>

// yaml-cpp misreads or refuses a few things whose meaning is plain, so it is given a changed copy
// of the text. No change moves a byte, so offsets in the copy hold for the source too.

namespace ml_task {

/// Returns the copy. A lone carriage return becomes a line feed, and a `?` that is text is hidden,
/// because yaml-cpp would end the value there in `[http://host?a=1]`.
std::string text_for_parser(std::string_view source);

/// If the line at `offset` is empty or a comment, or has a tab after a list's dash, turns those
/// tabs into spaces and returns true. Call it only where parsing failed, so scripts keep their
/// tabs.
bool replace_harmless_tabs(std::string& text, std::size_t offset);

/// Returns a value from the parser as UTF-8, with each hidden `?` put back.
std::string restore_value(std::string_view value);

}  // namespace ml_task
