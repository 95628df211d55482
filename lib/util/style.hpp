#pragma once

#include <string>
#include <string_view>

namespace ml_task {

/// The values are the terminal's own codes.
enum class Style { Plain = 0, Bold = 1, Dim = 2, Red = 31, Green = 32, Yellow = 33, Cyan = 36 };

/// Colours text, or leaves it alone.
struct Palette {
  bool enabled = false;

  [[nodiscard]] std::string paint(Style style, std::string_view text) const {
    if (!enabled || style == Style::Plain || text.empty()) {
      return std::string(text);
    }
    return ("\x1b[" + std::to_string(static_cast<int>(style))).append("m").append(text) + "\x1b[0m";
  }
};

}  // namespace ml_task
