#pragma once

#include "cli/terminal/terminal.hpp"
#include "flows/events.hpp"

namespace ml_task::cli {

struct LogStyle {
  bool as_json = false;
  bool with_time = false;
  bool with_instance = false;
  bool is_aside = false;  ///< on standard error, because standard output is for JSON alone
};

/// Each line ends with a line feed.
std::string log_text(const std::vector<LogLine>& lines, const LogStyle& style);

/// Shows what flows report.
class Reporter : public Events {
 public:
  explicit Reporter(const Terminal& terminal, LogStyle style = {})
      : terminal_(terminal), style_(style) {}

  void note(const std::string& message) override { terminal_.note(message); }
  void warning(const std::string& message) override { terminal_.warning(message); }
  void status_changed(const Job& job) override;
  void log_lines(const std::vector<LogLine>& lines) override;

 private:
  const Terminal& terminal_;
  LogStyle style_;
};

}  // namespace ml_task::cli
