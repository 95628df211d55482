#pragma once

#include <poll.h>

#include <string>
#include <string_view>

#include "util/process.hpp"
#include "util/time.hpp"

namespace ml_task {

/// A child process whose standard input, output and error are pipes to us. If it is still running,
/// the destructor sends it SIGTERM, and SIGKILL two seconds later.
class Child {
 public:
  explicit Child(Program program);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  /// Waits up to 100 ms for a pipe to be ready, and returns whether one was. It removes from
  /// `input` what the child accepts, and appends what the child wrote to `output` and `errors`. If
  /// `also` is given, it polls that too, and fills in its `revents`.
  bool pump(std::string_view& input, pollfd* also = nullptr);
  bool pump() {
    std::string_view nothing;
    return pump(nothing);
  }
  void close_input() { input_ = {}; }
  /// Returns whether the child has closed its standard output.
  [[nodiscard]] bool is_done() const { return !output_.is_open(); }
  /// Reads all output, and returns the exit status as a shell would. Throws Interrupted.
  int finish();

  std::string output;
  std::string errors;

 private:
  pid_t pid_ = 0;
  Descriptor input_;
  Descriptor output_;
  Descriptor errors_;
};

}  // namespace ml_task
