#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "flows/inspect/remote.hpp"
#include "util/child.hpp"

// The client's end of a kept shell. It knows nothing of terminals.

namespace ml_task::remote {

/// Why a client is no longer joined to a shell.
struct ShellEnd {
  enum class Cause : std::uint8_t { Exited, Left, TakenOver, Lost };
  Cause cause = Cause::Lost;
  int status = 0;      ///< the shell's, if it has exited
  std::string detail;  ///< what the relay said, if the connection was lost
};

/// Removes the whole frames from `received`, and hands their output to `show`. Returns the end if
/// one of them tells of it.
std::optional<ShellEnd> take_shell_output(std::string& received,
                                          const std::function<void(std::string_view)>& show);

class ShellConnection {
 public:
  /// `relay` runs enter_shell_script() or start_and_enter_shell_script().
  explicit ShellConnection(Program relay) : relay_(std::move(relay)) {}

  [[nodiscard]] bool is_open() const { return !relay_.is_done(); }
  /// Returns whether the relay has reached the shell. Until then, ssh may ask for a password.
  [[nodiscard]] bool has_started() const { return filter_.has_started(); }
  [[nodiscard]] bool has_sent_all() const { return unsent_.empty(); }

  /// Waits a moment for the relay or for `also`, and sends and receives what it can.
  void pump(pollfd& also);
  /// Calls take_shell_output() for what has been received.
  std::optional<ShellEnd> take_output(const std::function<void(std::string_view)>& show) {
    return take_shell_output(received_, show);
  }
  /// Takes at most Frame::max_data bytes.
  void send_keys(std::string keys);
  /// Tells the shell the size of its window, if that has changed.
  void set_size(std::size_t columns, std::size_t rows);
  /// Returns why the connection is no longer open.
  ShellEnd finish();

 private:
  Child relay_;
  BannerFilter filter_;
  std::string received_;
  std::string unsent_;
  std::size_t columns_ = 0;
  std::size_t rows_ = 0;
};

}  // namespace ml_task::remote
