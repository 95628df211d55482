#pragma once

#include <cstdint>

#include "cli/terminal.hpp"
#include "flows/events.hpp"

namespace ml_task::cli {

enum class LogForm : std::uint8_t {
  Plain,
  Stamped,
  JsonLines,
  Aside,  ///< on standard error, because standard output is for JSON alone
};

/// Shows what flows report.
class Reporter final : public Events {
 public:
  Reporter(const Terminal& terminal, LogForm log_form) : terminal_(terminal), log_form_(log_form) {}

  void warning(const std::string& message) override { terminal_.warning(message); }
  void status_changed(const Job& job) override;
  void log_lines(const std::vector<LogLine>& lines) override;

  [[nodiscard]] bool has_shown_lines() const { return has_shown_lines_; }

 private:
  const Terminal& terminal_;
  LogForm log_form_;
  bool has_shown_lines_ = false;
};

}  // namespace ml_task::cli
