#pragma once

#include "remote/shell_connection.hpp"

// Joins the user's terminal to a kept shell.

namespace ml_task::cli {

/// Returns when the shell or the relay to it ends, or the user types Ctrl-].
remote::ShellEnd attach_terminal(Program relay);

}  // namespace ml_task::cli
