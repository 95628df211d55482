#pragma once

#include <memory>

#include "backends/volc/backend.hpp"

// Makes the parts of the Volcengine back end. Each part is in the file of its name, and keeps
// references to its arguments.

namespace ml_task::volc {

class Api;

std::unique_ptr<Jobs> make_jobs(Api& api, const Settings& settings);
std::unique_ptr<Logs> make_logs(Api& api);
std::unique_ptr<Capacity> make_capacity(Api& api, const Settings& settings);
std::unique_ptr<CodeStore> make_code_store(Api& api, const Settings& settings);
std::unique_ptr<Workloads> make_workloads(Api& api);
std::unique_ptr<Account> make_account(Api& api, const Settings& settings, Backend& backend);

inline constexpr const char* bucket_hint =
    "run `ml_task configure`, which looks for one; or make a TOS bucket in the queue's region, and "
    "put its name in ML_TASK_CODE_BUCKET or in `CodeBucket` of the profile";

}  // namespace ml_task::volc
