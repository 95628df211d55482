#pragma once

#include <optional>
#include <string>

namespace ml_task::volc {

class Api;

inline constexpr const char* topic_hint =
    "switch on history logs in the ML Platform console's global settings, which covers tasks from "
    "then on; then run `ml_task configure`, or put the topic's id in ML_TASK_LOG_TOPIC";

/// No field of the platform names the topic of its history logs. This takes the one of the
/// account's topics that has the job's rows, else any job's, else a likely name. `job_id` may be
/// empty. Throws Error if the topics cannot be listed.
std::optional<std::string> find_log_topic(Api& api, const std::string& job_id);

}  // namespace ml_task::volc
