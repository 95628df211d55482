#pragma once

#include <optional>
#include <string>

// Finds the log service's topic that holds tasks' logs. No field of the platform names it.

namespace ml_task::volc {

class Api;

inline constexpr const char* topic_hint =
    "switch on history logs in the ML Platform console's global settings, which covers tasks from "
    "then on; then run `ml_task configure`, or put the topic's id in ML_TASK_LOG_TOPIC";

/// Returns the topic that has the job's rows. Failing that, it returns one with any job's rows, and
/// then one with a likely name. `job_id` may be empty. Throws Error if the topics cannot be listed.
std::optional<std::string> find_log_topic(Api& api, const std::string& job_id);

}  // namespace ml_task::volc
