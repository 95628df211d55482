#pragma once

#include <algorithm>
#include <string>
#include <string_view>

namespace ml_task {

/// Returns the longest text that both start with. It never ends inside a UTF-8 character.
inline std::string shared_start(std::string_view one, std::string_view other) {
  auto size = static_cast<std::size_t>(std::ranges::mismatch(one, other).in1 - one.begin());
  const auto continues_a_character = [](unsigned char byte) { return (byte & 0xC0U) == 0x80U; };
  while (size > 0 && size < one.size() && continues_a_character(one[size])) {
    --size;
  }
  return std::string(one.substr(0, size));
}

}  // namespace ml_task
