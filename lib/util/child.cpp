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

/// Appends one block to `text`. Closes `source` at its end, or if the read fails.
void read_some(Descriptor& source, std::string& text) {
  std::array<char, 65536> block{};
  const ssize_t size = read(source.get(), block.data(), block.size());
  if (size > 0) {
    text.append(block.data(), size);
  } else if (size == 0 || errno != EINTR) {
    source = {};
  }
}

/// Removes from `input` what was written. Drops all of it if the reader has closed the pipe.
void write_some(const Descriptor& target, std::string_view& input) {
  const ssize_t size = write(target.get(), input.data(), input.size());
  if (size >= 0) {
    input.remove_prefix(size);
  } else if (errno == EPIPE) {
    input.remove_prefix(input.size());
  }
}

/// Does not reap the child, so its status can still be collected.
bool has_ended(pid_t child) {
  siginfo_t info{};
  return waitid(P_PID, child, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

void sleep_briefly() {
  poll(nullptr, 0, 1);
}

/// Sends the signal, and returns whether the child has ended within two seconds.
bool end_with(int signal, pid_t child) {
  kill(child, signal);
  kill(child, SIGCONT);  // a stopped process does not act on SIGTERM
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(2);
  while (!has_ended(child)) {
    if (std::chrono::steady_clock::now() > deadline) {
      return false;
    }
    sleep_briefly();
  }
  return true;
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
    // Even SIGKILL does not end a process that waits for a dead file server, so that one is left.
    if (end_with(SIGTERM, pid_) || end_with(SIGKILL, pid_)) {
      waitpid(pid_, nullptr, WNOHANG);
    }
  }
}

bool Child::pump(std::string_view& input, pollfd* also) {
  constexpr int timeout_ms = 100;
  std::array<pollfd, 4> streams{{{.fd = input.empty() ? -1 : input_.get(), .events = POLLOUT},
                                 {.fd = output_.get(), .events = POLLIN},
                                 {.fd = errors_.get(), .events = POLLIN},
                                 also == nullptr ? pollfd{.fd = -1} : *also}};
  const int ready = poll(streams.data(), streams.size(), timeout_ms);
  if (also != nullptr) {
    also->revents = ready > 0 ? streams[3].revents : short{};
  }
  if (ready <= 0) {
    return false;
  }
  if (streams[0].revents != 0) {
    write_some(input_, input);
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
  while (!is_done() || !has_ended(pid_)) {
    throw_if_interrupted();
    if (is_done() && !errors_.is_open()) {
      sleep_briefly();
    } else {
      pump();
    }
  }
  // Only a few more reads: a process that the child started may write to this pipe for ever.
  constexpr int max_last_reads = 16;
  for (int reads = 0; reads < max_last_reads; ++reads) {
    if (!errors_.is_open() || !pump()) {
      break;
    }
  }
  return wait_for_exit(std::exchange(pid_, 0));
}

}  // namespace ml_task
