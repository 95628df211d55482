#include "remote/shell_frames.hpp"

#include <fmt/core.h>

#include "data/files.hpp"
#include "flows/inspect/remote.hpp"
#include "shell/quoting.hpp"

namespace ml_task::remote {
namespace {

constexpr std::size_t header_size = 3;

/// The relay waits two minutes for the shell, since the profile's `Setup` runs before that starts.
std::string relay(const std::string& name) {
  return fmt::format("exec \"$python\" -c {} {} 120 {}", shell_quote(data::node::shell_relay),
                     shell_quote(name), start_mark);
}

}  // namespace

std::string Frame::encode() const {
  const auto high = static_cast<char>(data.size() >> 8U);
  const auto low = static_cast<char>(data.size() & 0xFFU);
  return std::string{static_cast<char>(kind), high, low} + data;
}

std::optional<Frame> Frame::take(std::string& bytes) {
  if (bytes.size() < header_size) {
    return std::nullopt;
  }
  const std::size_t high = static_cast<unsigned char>(bytes[1]);
  const std::size_t low = static_cast<unsigned char>(bytes[2]);
  const std::size_t size = high << 8U | low;
  if (bytes.size() < header_size + size) {
    return std::nullopt;
  }
  Frame frame{static_cast<Kind>(bytes[0]), bytes.substr(header_size, size)};
  bytes.erase(0, header_size + size);
  return frame;
}

std::string enter_shell_script(const std::string& id) {
  return data::node::find_python + relay(id);
}

/// A second keeper finds the socket taken, and ends at once.
std::string start_and_enter_shell_script(const std::string& name) {
  return fmt::format("{}setsid -f \"$python\" -c {} {} </dev/null >/dev/null 2>&1\n{}",
                     data::node::find_python, shell_quote(data::node::shell_keeper),
                     shell_quote(name), relay(name));
}

}  // namespace ml_task::remote
