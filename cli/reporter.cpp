#include "cli/reporter.hpp"

#include <fmt/core.h>

#include "cli/job_text.hpp"
#include "util/json.hpp"

namespace ml_task::cli {
namespace {

std::string precise_time(Time time) {
  return fmt::format("{}.{:03}Z", format_utc(time, "%Y-%m-%dT%H:%M:%S"), to_unix_ms(time) % 1000);
}

}  // namespace

void Reporter::status_changed(const Job& job) {
  const Progress& progress = job.progress;
  const Cell status = status_cell(progress);
  terminal_.progress(
      fmt::format(
          "{}: {}{}{}", job.id, status.text,
          progress.has_ended() && progress.launched ? " after " + run_time_text(progress) : "",
          progress.reason.empty() ? "" : " (" + progress.reason + ")"),
      progress.has_ended() ? status.style : Style::Dim);
}

void Reporter::log_lines(const std::vector<LogLine>& lines) {
  std::string text;
  for (const LogLine& line : lines) {
    if (log_form_ == LogForm::JsonLines) {
      text += to_compact_json({{"Time", precise_time(line.time)}, {"Text", line.text}});
    } else {
      text.append(log_form_ == LogForm::Stamped ? precise_time(line.time) + ' ' : "")
          .append(line.text);
    }
    text += '\n';
  }
  has_shown_lines_ = has_shown_lines_ || !lines.empty();
  log_form_ == LogForm::Aside ? Terminal::print_aside(text) : Terminal::print(text);
}

}  // namespace ml_task::cli
