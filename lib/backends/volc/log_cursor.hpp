#pragma once

#include <memory>
#include <string>

#include "backend/logs.hpp"

// Logs come from the log service, which holds the platform's history logs. It can only search a
// span of time, so following a log means searching again and again.

namespace ml_task::volc {

class Api;

/// Throws Error, saying what to set up, if the topic cannot be searched.
void check_topic(Api& api, const std::string& topic);

/// Throws Error if the query's search text could reach beyond the job.
std::unique_ptr<LogCursor> open_log_cursor(Api& api, const std::string& topic, const Job& job,
                                           const LogQuery& query);
/// Does what Logs::open_all() promises. One search covers all the instances of up to 25 jobs.
GroupCursors open_log_cursors(Api& api, const std::string& topic,
                              const std::vector<LogSource>& sources, const LogQuery& query);

}  // namespace ml_task::volc
