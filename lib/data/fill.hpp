#pragma once

// Puts values into the text of an embedded file.

#include <initializer_list>
#include <string>
#include <string_view>

namespace ml_task::data {

struct Mark {
  std::string_view name;
  std::string_view value;
};

/// Returns the text with each `@NAME@` replaced by its value. The caller quotes or escapes the
/// values, and they are not searched for marks. A mark that is alone on its line is replaced
/// together with the line's end, so its value is any number of whole lines.
std::string fill(std::string_view text, std::initializer_list<Mark> marks);

}  // namespace ml_task::data
