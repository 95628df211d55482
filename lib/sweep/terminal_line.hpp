#pragma once

#include <string_view>

#include "util/text.hpp"

// Works out what a line of a log would have shown on a terminal.

namespace ml_task::sweep {

/// Returns each text that the line showed in turn, without colours or other control codes. A
/// progress bar draws many, and an ordinary line one. Text that backspaces replace in part is left
/// out.
Strings draws_of(std::string_view line);

}  // namespace ml_task::sweep
