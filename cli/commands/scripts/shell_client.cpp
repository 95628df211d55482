#include "cli/commands/scripts/shell_client.hpp"

#include <fmt/core.h>
#include <poll.h>
#include <unistd.h>

#include <array>

#include "cli/terminal/terminal.hpp"
#include "cli/terminal/terminal_mode.hpp"
#include "flows/remote.hpp"
#include "remote/shell_frames.hpp"
#include "util/child.hpp"
#include "util/interrupt.hpp"

namespace ml_task::cli {
namespace {

using remote::Frame;

constexpr char leave_key = '\x1d';

/// Prints the whole frames that have come, and says if one of them ends the visit.
std::optional<ShellEnd> show_frames(std::string& received) {
  while (const std::optional<Frame> frame = Frame::take(received)) {
    if (frame->kind == Frame::Kind::Exit) {
      return ShellEnd{ShellEnd::Cause::Exited,
                      static_cast<int>(parse_integer(frame->data).value_or(1))};
    }
    if (frame->kind == Frame::Kind::TakenOver) {
      return ShellEnd{ShellEnd::Cause::TakenOver};
    }
    Terminal::print(frame->data);
  }
  return std::nullopt;
}

}  // namespace

ShellEnd attach_terminal(Program relay_program) {
  Child relay(std::move(relay_program));
  BannerFilter filter;
  std::optional<TerminalMode> raw;  // not before ssh has had its chance to ask for a password
  std::string received;
  std::string to_send;
  std::pair<std::size_t, std::size_t> size_sent;
  while (!relay.is_done()) {
    throw_if_interrupted();
    pollfd keyboard{.fd = raw && to_send.empty() ? STDIN_FILENO : -1, .events = POLLIN};
    std::string_view unsent = to_send;
    relay.pump(unsent, &keyboard);
    to_send.erase(0, to_send.size() - unsent.size());
    received += filter.take(std::exchange(relay.output, ""));
    if (filter.has_started() && !raw) {
      raw.emplace(TerminalMode::Kind::Raw);
    }
    if (const std::optional<ShellEnd> end = show_frames(received)) {
      return *end;
    }
    if (const auto size = Terminal::message_size(); std::exchange(size_sent, size) != size) {
      to_send +=
          Frame{Frame::Kind::WindowSize, fmt::format("{} {}", size.second, size.first)}.encode();
    }
    if (keyboard.revents != 0) {
      std::array<char, Frame::max_data> keys{};
      const ssize_t count = read(STDIN_FILENO, keys.data(), keys.size());
      if (count <= 0 || (count == 1 && keys[0] == leave_key)) {
        return {count == 1 ? ShellEnd::Cause::Left : ShellEnd::Cause::Lost};
      }
      to_send += Frame{Frame::Kind::Data, std::string(keys.data(), count)}.encode();
    }
  }
  relay.finish();
  return {.detail = std::string(trim(relay.errors))};
}

}  // namespace ml_task::cli
