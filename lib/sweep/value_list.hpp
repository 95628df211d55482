#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "util/text.hpp"

// How a parameter's values are written: lists with commas, and ranges. `name` is for messages.

namespace ml_task::sweep {

/// Splits at each comma that is neither within brackets nor after a backslash. Throws Error if the
/// text could be meant in another way.
Strings split_values(const std::string& name, std::string_view text);

struct Range {
  std::int64_t first = 0;
  std::int64_t last = 0;
  std::int64_t step = 1;
  std::size_t width = 1;  ///< each number is padded with zeros to this many digits

  [[nodiscard]] double count() const;
  [[nodiscard]] Strings values() const;
};

/// Reads `FIRST..LAST` or `FIRST..LAST..STEP`, and returns nothing for other text. Throws Error if
/// the numbers make no range.
std::optional<Range> parse_range(const std::string& name, const std::string& text);

/// Returns whether the text is a number that was typed with an input method on, such as `０．１`.
bool is_full_width_number(const std::string& text);

/// Returns a warning if the values look like numbers, a list or a range written in another way.
std::optional<std::string> find_doubtful_value(const std::string& name, const Strings& values);

}  // namespace ml_task::sweep
