#pragma once

#include "util/text.hpp"

// The way from main() to a command. run() finds the Command by its name in the table of
// commands.cpp, parses the other words into Arguments, makes a Context, and calls `Command::run`.

namespace ml_task::cli {

/// Runs a command line, whose first word is the program's name. Reports every failure, and returns
/// the exit status.
int run(Strings words) noexcept;

}  // namespace ml_task::cli
