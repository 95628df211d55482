#pragma once

#include "tests/support/user.hpp"

namespace ml_task::test {

/// A socket or a terminal that a test writes to and waits on.
class Conversation {
 public:
  /// With a port of this machine's loopback.
  explicit Conversation(int port);
  explicit Conversation(Descriptor other_end) : other_end_(std::move(other_end)) {}

  void say(std::string_view text);
  /// Returns what has come since the last call, up to and with `text`. Fails if that never comes.
  std::string await(const std::string& text);
  std::string take(std::size_t size);
  void hang_up() { other_end_ = {}; }

 private:
  void listen();

  Descriptor other_end_;
  std::string heard_;
};

/// ml_task on a pseudo-terminal of 24 rows and 80 columns.
struct TerminalSession {
  Conversation screen;
  Process process;
};
TerminalSession start_on_terminal(User& user, const Strings& arguments);

/// A loopback port that was free a moment ago.
int free_port();

}  // namespace ml_task::test
