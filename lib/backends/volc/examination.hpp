#pragma once

#include "backends/volc/backend.hpp"

namespace ml_task::volc {

class Api;

/// See Account::examine.
std::vector<Checkup> examine_setup(Api& api, const Settings& settings, Backend& backend,
                                   const std::string& default_queue);

}  // namespace ml_task::volc
