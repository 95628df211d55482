#include "util/child.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>

#include "util/interrupt.hpp"

namespace ml_task {
namespace {

void read_some(Descriptor& source, std::string& text) {
  std::array<char, 65536> block{};
  const ssize_t size = read(source.get(), block.data(), block.size());
  if (size > 0) {
    text.append(block.data(), size);
  } else if (size == 0 || errno != EINTR) {
    source = {};
  }
}

}  // namespace

Child::Child(Program program) {
  Pipe in = make_pipe();
  Pipe out = make_pipe();
  Pipe err = make_pipe();
  program.descriptors = {in.reader.get(), out.writer.get(), err.writer.get()};
  pid_ = start_process(program);
  input_ = std::move(in.writer);
  output_ = std::move(out.reader);
  errors_ = std::move(err.reader);
  fcntl(input_.get(), F_SETFL, O_NONBLOCK);
}

Child::~Child() {
  if (pid_ > 0) {
    input_ = {};
    output_ = {};
    errors_ = {};
    kill(pid_, SIGTERM);
    while (waitpid(pid_, nullptr, 0) < 0 && errno == EINTR) {
    }
  }
}

bool Child::pump(std::string_view& input, pollfd* also) {
  constexpr int moment_ms = 100;
  std::array<pollfd, 4> streams{{{.fd = input.empty() ? -1 : input_.get(), .events = POLLOUT},
                                 {.fd = output_.get(), .events = POLLIN},
                                 {.fd = errors_.get(), .events = POLLIN},
                                 also == nullptr ? pollfd{.fd = -1} : *also}};
  const int ready = poll(streams.data(), streams.size(), moment_ms);
  if (also != nullptr) {
    also->revents = ready > 0 ? streams[3].revents : short{};
  }
  if (ready <= 0) {
    return false;
  }
  if (streams[0].revents != 0) {
    const ssize_t size = write(input_.get(), input.data(), input.size());
    const bool is_broken = size < 0 && errno == EPIPE;
    input.remove_prefix(is_broken ? input.size() : std::max<ssize_t>(size, 0));
  }
  if (streams[2].revents != 0) {
    read_some(errors_, errors);
  }
  if (streams[1].revents != 0) {
    read_some(output_, output);
  }
  return true;
}

int Child::finish() {
  close_input();
  while (!is_done()) {
    throw_if_interrupted();
    pump();
  }
  // Not to its end: something that it started may hold its standard error for much longer.
  while (errors_.is_open() && pump()) {
  }
  return wait_for_exit(std::exchange(pid_, 0));
}

}  // namespace ml_task
