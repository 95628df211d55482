#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <iostream>

#include "util/files.hpp"

namespace ml_task::test {

/// While one lives, what this process writes to a standard stream goes to memory. Make no
/// assertion meanwhile, since its report would be captured too.
class CapturedStream {
 public:
  explicit CapturedStream(int stream)
      : stream_(stream), original_(dup(stream)), memory_(memfd_create("captured", 0)) {
    std::cout.flush();
    dup2(memory_.get(), stream_);
  }
  CapturedStream(const CapturedStream&) = delete;
  CapturedStream& operator=(const CapturedStream&) = delete;
  ~CapturedStream() { dup2(original_.get(), stream_); }

  [[nodiscard]] std::string text() const {
    lseek(memory_.get(), 0, SEEK_SET);
    return read_up_to(memory_.get(), std::string::npos, "captured output");
  }

 private:
  int stream_;
  Descriptor original_;
  Descriptor memory_;
};

}  // namespace ml_task::test
