#pragma once

#include <memory>

#include "volc/backend.hpp"

// The parts of the back end. Each keeps references to its arguments.

namespace ml_task::volc {

class Api;

std::unique_ptr<Jobs> make_jobs(Api& api, const Settings& settings);
std::unique_ptr<Logs> make_logs(Api& api);
std::unique_ptr<Capacity> make_capacity(Api& api, const Settings& settings);

}  // namespace ml_task::volc
