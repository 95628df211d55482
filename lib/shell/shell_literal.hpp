#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "shell/shell_script.hpp"

// Quotes a value for one place in a script, and checks that bash reads it back unchanged.

namespace ml_task::shell {

/// Returns the value with the quotes and escapes that the place needs. Not every value can be
/// written in every place, so check the result with read_literal().
std::string write_literal(std::string_view value, const Place& place);

/// Returns the text that bash takes `written` for at the place, when `following` comes after it.
/// Returns nothing if bash would expand or run any of it, or would read on with other quoting.
std::optional<std::string> read_literal(std::string_view written, const Place& place,
                                        std::string_view following);

}  // namespace ml_task::shell
