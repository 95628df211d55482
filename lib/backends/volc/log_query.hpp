#pragma once

#include <string>

#include "backend/logs.hpp"

// Writes queries in the log service's syntax.

namespace ml_task::volc {

/// Returns the query for one instance's lines. The user's own search goes inside brackets, so this
/// throws Error if that search could close them.
std::string query_text(const std::string& job_id, const LogQuery& query);

}  // namespace ml_task::volc
