#include "flows/inspect/failure.hpp"

#include <fmt/core.h>

#include "flows/jobs/log_reader.hpp"
#include "util/progress_line.hpp"

namespace ml_task {

FailureDetails examine_failure(const Job& job, Backend& backend) {
  constexpr std::size_t max_lines = 20;
  FailureDetails details{.lines_from = choose_instance(job, "")};
  try {
    details.instance = first_to_fail(backend.jobs().instances(job.id));
    if (details.instance) {
      details.lines_from = details.instance->name;
    }
    Logs& logs = backend.logs();
    await_last_lines(job, logs);
    const LogQuery tail{.instance = details.lines_from, .newest = max_lines};
    details.last_lines = logs.open(job, tail)->read().lines;
    std::erase_if(details.last_lines, [](const LogLine& line) { return is_preview(line.text); });
  } catch (const PartialLog& partial) {
    details.last_lines = partial.lines();
    details.is_log_partial = true;
  } catch (const Error&) {
    return details;
  }
  return details;
}

std::string describe_failure(const Job& job, const FailureDetails& details, bool shows_lines) {
  std::string text = fmt::format("task {} {}{}", job.id,
                                 job.progress.status == Status::Killed ? "was killed" : "failed",
                                 job.progress.reason.empty() ? "" : ": " + job.progress.reason);
  if (details.instance) {
    text += fmt::format("\n  instance {} has exit code {}", details.instance->name.text(),
                        *details.instance->exit_code);
  }
  if (shows_lines && !details.last_lines.empty()) {
    text += fmt::format("\n  the last lines of {}:", details.lines_from.text());
    for (const LogLine& line : details.last_lines) {
      text += fmt::format("\n  | {}", last_state_of(line.text));
    }
  }
  if (shows_lines && details.is_log_partial) {
    text += "\n  the log service gave only part of the log, so its last lines may be missing";
  }
  return text;
}

}  // namespace ml_task
