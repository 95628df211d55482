#include "flows/jobs/log_copy.hpp"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "flows/jobs/log_reader.hpp"
#include "util/user_files.hpp"

namespace ml_task {

void report_log(const Job& job, const LogRequest& request, std::optional<std::size_t> max_lines,
                Logs& logs, Events& events) {
  await_last_lines(job, logs);
  std::size_t lines_left = max_lines.value_or(std::numeric_limits<std::size_t>::max());
  const auto report = [&](std::vector<LogLine> lines) {
    lines.resize(std::min(lines.size(), lines_left));
    events.log_lines(lines);
    lines_left -= lines.size();
    return lines_left > 0;
  };
  try {
    LogReader reader(job, request.instances_of(job), request.query, logs);
    if (!reader.drain(report)) {
      events.note("there are no lines; the task's status is " + job.progress.status_word());
    }
  } catch (const PartialLog& partial) {
    report(partial.lines());
    throw;
  }
}

Strings download_logs(const Job& job, const LogRequest& request, const Path& folder,
                      const LogFormatter& format, Logs& logs) {
  await_last_lines(job, logs);
  make_user_directories(folder);
  Strings paths;
  for (const InstanceName& instance : request.instances_of(job)) {
    const std::string name = fmt::format("{}-{}-{}.log", job.id, instance.role, instance.index);
    const Path path = folder / replace_all(name, "/", "_");
    const Path unfinished = path.string() + ".part";
    const Descriptor file = open_user_file(unfinished, O_WRONLY | O_CREAT | O_TRUNC);
    LogReader reader(job, {instance}, request.query, logs);
    reader.drain([&](const std::vector<LogLine>& lines) {
      write_all(file.get(), format(lines), unfinished.native());
      return true;
    });
    std::filesystem::rename(unfinished, path);
    paths.push_back(path);
  }
  return paths;
}

}  // namespace ml_task
