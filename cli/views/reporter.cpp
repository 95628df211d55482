#include "cli/views/reporter.hpp"

#include <fmt/core.h>

#include "cli/views/job_text.hpp"
#include "util/json.hpp"
#include "util/shown_text.hpp"

namespace ml_task::cli {
namespace {

std::string precise_time(Time time) {
  return fmt::format("{}.{:03}Z", format_utc(time, "%Y-%m-%dT%H:%M:%S"), to_unix_ms(time) % 1000);
}

}  // namespace

std::string log_text(const std::vector<LogLine>& lines, const LogStyle& style) {
  std::string text;
  for (const LogLine& line : lines) {
    if (style.as_json) {
      text += to_compact_json({{"Time", precise_time(line.time)},
                               {"Instance", line.instance.text()},
                               {"Text", line.text}});
    } else {
      text.append(style.with_time ? precise_time(line.time) + ' ' : "")
          .append(style.with_instance ? fmt::format("[{}] ", line.instance.text()) : "")
          .append(line.text);
    }
    text += '\n';
  }
  return text;
}

void Reporter::status_changed(const Job& job) {
  const Progress& progress = job.progress;
  const Cell status = status_cell(progress);
  const std::string line = fmt::format(
      "{}: {}{}{}", job.id, status.text,
      progress.has_ended() && progress.launched ? " after " + run_time_text(progress) : "",
      progress.reason.empty() ? "" : " (" + progress.reason + ")");
  terminal_.progress(printable_line(line), progress.has_ended() ? status.style : Style::Dim);
}

void Reporter::log_lines(const std::vector<LogLine>& lines) {
  style_.is_aside ? Terminal::print_aside(log_text(lines, style_))
                  : Terminal::print(log_text(lines, style_));
}

}  // namespace ml_task::cli
