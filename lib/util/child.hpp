#pragma once

#include <poll.h>

#include <string>
#include <string_view>

#include "util/process.hpp"
#include "util/time.hpp"

namespace ml_task {

/// A program whose three standard streams are ours. If it still runs when this ends, it gets
/// SIGTERM, and SIGKILL two seconds later.
class Child {
 public:
  explicit Child(Program program);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  /// Waits a moment for any stream to be ready, takes from `input` what the program will read, and
  /// adds what it has written to `output` and `errors`. Returns whether anything moved. It waits on
  /// `also` as well, and fills in its `revents`.
  bool pump(std::string_view& input, pollfd* also = nullptr);
  bool pump() {
    std::string_view nothing;
    return pump(nothing);
  }
  void close_input() { input_ = {}; }
  /// Whether it has closed its standard output.
  [[nodiscard]] bool is_done() const { return !output_.is_open(); }
  /// Reads to the end, and returns its status as a shell would. Throws Interrupted.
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
