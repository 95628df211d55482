#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

// Numbers as training programs print them: plain, with grouped digits, or within a tensor.

namespace ml_task::sweep {

struct PrintedNumber {
  enum class Remark : std::uint8_t {
    None,
    HasUnit,         ///< `1.2k`, whose value is 1.2
    FirstOfSeveral,  ///< `[0.5, 0.7]`
    OddComma,        ///< `0,5`, which has no value
    OnNextLine,      ///< a Paddle tensor, whose value read_tensor_end() finds
  };

  std::optional<double> value;
  Remark remark = Remark::None;
  bool is_wrapped = false;  ///< in a tensor
  std::size_t end = 0;      ///< the offset past the number
};

/// Reads the number that `text` starts with, after any spaces, quotes and square brackets.
PrintedNumber read_printed_number(std::string_view text);

/// Reads the second line of a Paddle tensor, such as `    [0.5])`.
std::optional<double> read_tensor_end(std::string_view line);

}  // namespace ml_task::sweep
