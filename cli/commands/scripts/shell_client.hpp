#pragma once

#include <cstdint>

#include "util/process.hpp"

namespace ml_task::cli {

struct ShellEnd {
  enum class Cause : std::uint8_t { Exited, Left, TakenOver, Lost };
  Cause cause = Cause::Lost;
  int status = 0;      ///< the shell's, if it has exited
  std::string detail;  ///< what the relay said, if the connection was lost
};

/// Joins the terminal to a kept shell through a relay, until that ends or the user types Ctrl-].
ShellEnd attach_terminal(Program relay_program);

}  // namespace ml_task::cli
