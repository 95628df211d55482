#include "flows/inspect/failure.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "flows/jobs/log_reader.hpp"
#include "util/progress_line.hpp"

namespace ml_task {
namespace {

/// Returns what the guard saw, if it ended the job. The instance that it stopped need not be the
/// first to have failed. A program may use the guard's exit codes too, so only the guard's own line
/// is proof.
std::optional<GuardFinding> read_guard_finding(const Job& job, std::vector<Instance> instances,
                                               Logs& logs) {
  // A launcher prints long tracebacks when it is stopped.
  constexpr std::size_t lines_to_search = 1000;
  std::erase_if(instances, [](const Instance& instance) {
    return instance.exit_code != stalled_code && instance.exit_code != matched_code;
  });
  if (instances.empty()) {
    return std::nullopt;
  }
  const Instance& first = *std::ranges::min_element(
      instances, {}, [](const Instance& instance) { return instance.progress.finished; });
  await_last_lines(job, logs);
  LogReader reader(job, {first.name}, {.newest = lines_to_search}, logs);
  std::optional<GuardFinding> finding;
  reader.drain([&](const std::vector<LogLine>& lines) {
    for (const LogLine& line : lines) {
      const std::size_t start = line.text.find(guard_line_prefix);
      if (start != std::string::npos) {
        finding = {first, line.text.substr(start + guard_line_prefix.size())};
      }
    }
    return true;
  });
  return finding;
}

}  // namespace

std::optional<GuardFinding> find_guard_finding(const Job& job, Backend& backend) {
  try {
    return read_guard_finding(job, backend.jobs().instances(job.id), backend.logs());
  } catch (const Error&) {
    return std::nullopt;
  }
}

FailureDetails examine_failure(const Job& job, Backend& backend) {
  constexpr std::size_t max_lines = 20;
  FailureDetails details{.lines_from = choose_instance(job, "")};
  try {
    const std::vector<Instance> instances = backend.jobs().instances(job.id);
    details.instance = first_to_fail(instances);
    if (details.instance) {
      details.lines_from = details.instance->name;
    }
    Logs& logs = backend.logs();
    details.guard = read_guard_finding(job, instances, logs);
    if (details.guard) {
      details.instance = details.guard->instance;
      details.lines_from = details.instance->name;
    }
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
  if (details.guard) {
    text += "\n  the guard ended it: " + details.guard->text;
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
