#include "cli/commands/scripts/shell_client.hpp"

#include <poll.h>
#include <unistd.h>

#include <array>

#include "cli/terminal/terminal.hpp"
#include "cli/terminal/terminal_mode.hpp"
#include "remote/shell_frames.hpp"
#include "util/interrupt.hpp"

namespace ml_task::cli {

remote::ShellEnd attach_terminal(Program relay) {
  constexpr char leave_key = '\x1d';
  remote::ShellConnection shell(std::move(relay));
  std::optional<TerminalMode> raw_mode;
  while (shell.is_open()) {
    throw_if_interrupted();
    const bool takes_keys = raw_mode && shell.has_sent_all();
    pollfd keyboard{.fd = takes_keys ? STDIN_FILENO : -1, .events = POLLIN};
    shell.pump(keyboard);
    if (shell.has_started() && !raw_mode) {
      raw_mode.emplace(TerminalMode::Kind::Raw);
    }
    if (const std::optional<remote::ShellEnd> end = shell.take_output(Terminal::print)) {
      return *end;
    }
    const auto [columns, rows] = Terminal::stderr_size();
    shell.set_size(columns, rows);
    if (keyboard.revents == 0) {
      continue;
    }
    std::array<char, remote::Frame::max_data> keys{};
    const ssize_t count = read(STDIN_FILENO, keys.data(), keys.size());
    if (count <= 0) {
      return {.cause = remote::ShellEnd::Cause::Lost};
    }
    if (count == 1 && keys[0] == leave_key) {
      return {.cause = remote::ShellEnd::Cause::Left};
    }
    shell.send_keys(std::string(keys.data(), count));
  }
  return shell.finish();
}

}  // namespace ml_task::cli
