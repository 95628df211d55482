#pragma once

#include <termios.h>

namespace ml_task::cli {

/// Changes how the terminal on standard input treats keys, for as long as it lives.
class TerminalMode {
 public:
  enum class Kind {
    Hidden,  ///< lines are read as usual, but not shown
    Raw,     ///< every key is passed on as typed
  };

  explicit TerminalMode(Kind kind);
  TerminalMode(const TerminalMode&) = delete;
  TerminalMode& operator=(const TerminalMode&) = delete;
  ~TerminalMode();

 private:
  termios original_{};
};

}  // namespace ml_task::cli
