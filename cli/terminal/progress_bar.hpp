#pragma once

#include <cstdint>
#include <string>

#include "cli/terminal/terminal.hpp"
#include "util/time.hpp"

namespace ml_task::cli {

/// A bar for an amount of bytes. It shows only on a terminal, only for work that takes a while,
/// and is gone when this ends.
class ProgressBar {
 public:
  ProgressBar(std::string label, std::uint64_t total, const Terminal& terminal);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  void show(std::uint64_t done);

 private:
  std::string label_;
  std::uint64_t total_;
  bool is_wanted_;
  bool is_drawn_ = false;
  Time last_drawn_ = now();
};

}  // namespace ml_task::cli
