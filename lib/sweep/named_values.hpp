#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sweep/printed_number.hpp"

// Finds `loss=0.5`, `"loss": 0.5`, `loss 0.5` and the like in a line of a log.

namespace ml_task::sweep {

struct NamedValue {
  std::string name;  ///< with the word before it, if that is part of it, as in `lm loss`
  PrintedNumber number;
};

/// Returns the values of `name` in order. Names such as `lm loss` count for `loss` only if the text
/// has no plain `loss`, and `val_loss` never does.
std::vector<NamedValue> find_named_values(std::string_view text, const std::string& name);

}  // namespace ml_task::sweep
