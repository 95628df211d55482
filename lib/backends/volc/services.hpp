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
std::unique_ptr<CodeStore> make_code_store(Api& api);
std::unique_ptr<Workloads> make_workloads(Api& api);
std::unique_ptr<Account> make_account(Api& api, const Settings& settings, Backend& backend);

}  // namespace ml_task::volc
