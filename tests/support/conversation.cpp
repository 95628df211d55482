#include "tests/support/conversation.hpp"

#include <arpa/inet.h>
#include <poll.h>
#include <pty.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>

#include "tests/support/places.hpp"
#include "util/loopback.hpp"
#include "util/process.hpp"

namespace ml_task::test {

Conversation::Conversation(int port) : other_end_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  const sockaddr_in address{.sin_family = AF_INET,
                            .sin_port = htons(static_cast<std::uint16_t>(port)),
                            .sin_addr = {htonl(INADDR_LOOPBACK)}};
  REQUIRE(connect(other_end_.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) ==
          0);
}

void Conversation::say(std::string_view text) {
  write_all(other_end_.get(), text, "the other end");
}

void Conversation::listen() {
  std::array<char, 65536> block{};
  pollfd source{.fd = other_end_.get(), .events = POLLIN};
  const ssize_t size =
      poll(&source, 1, 60'000) > 0 ? read(source.fd, block.data(), block.size()) : 0;
  REQUIRE_MESSAGE(size > 0, "nothing more came after: " << heard_.substr(0, 4000));
  heard_.append(block.data(), size);
}

std::string Conversation::await(const std::string& text) {
  INFO("waiting for " << text);
  while (!contains(heard_, text)) {
    listen();
  }
  return take(heard_.find(text) + text.size());
}

std::string Conversation::take(std::size_t size) {
  while (heard_.size() < size) {
    listen();
  }
  return std::exchange(heard_, heard_.substr(size)).substr(0, size);
}

TerminalSession start_on_terminal(User& user, const Strings& arguments) {
  int ours = -1;
  int theirs = -1;
  const winsize size{.ws_row = 24, .ws_col = 80};
  REQUIRE(openpty(&ours, &theirs, nullptr, nullptr, &size) == 0);
  const Descriptor closes_theirs(theirs);
  return {Conversation(Descriptor(ours)),
          {start_process({Strings{binary_path()} + arguments,
                          user.environment,
                          user.home(),
                          {theirs, theirs, theirs}}),
           user.home() / "nothing"}};
}

int free_port() {
  return listen_on_loopback(0).port;
}

}  // namespace ml_task::test
