#include "cli/terminal/terminal_mode.hpp"

#include <unistd.h>

namespace ml_task::cli {

TerminalMode::TerminalMode(Kind kind) {
  tcgetattr(STDIN_FILENO, &original_);
  termios changed = original_;
  if (kind == Kind::Raw) {
    cfmakeraw(&changed);
  } else {
    changed.c_lflag = (changed.c_lflag & ~static_cast<tcflag_t>(ECHO)) | ECHONL;
  }
  tcsetattr(STDIN_FILENO, TCSANOW, &changed);
}

TerminalMode::~TerminalMode() {
  tcsetattr(STDIN_FILENO, TCSANOW, &original_);
}

}  // namespace ml_task::cli
