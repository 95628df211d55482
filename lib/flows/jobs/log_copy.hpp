#pragma once

#include <functional>
#include <optional>
#include <string>

#include "flows/jobs/watch.hpp"
#include "util/files.hpp"

// Reads a job's log as it is now, to report it or to save it. Both first wait for the last lines of
// a job that has only just ended.

namespace ml_task {

/// Reports the lines, but no more than `max_lines` of them. If the log service gives only a part,
/// this reports that part and throws PartialLog.
void report_log(const Job& job, const LogRequest& request, std::optional<std::size_t> max_lines,
                Logs& logs, Events& events);

using LogFormatter = std::function<std::string(const std::vector<LogLine>&)>;

/// Saves each instance's log as a file in `folder`, and returns their paths. A file gets its name
/// only when it is whole.
Strings download_logs(const Job& job, const LogRequest& request, const Path& folder,
                      const LogFormatter& format, Logs& logs);

}  // namespace ml_task
