#pragma once

#include "backends/volc/backend.hpp"

// The checks that `ml_task doctor` makes of a Volcengine profile.

namespace ml_task::volc {

class Api;

/// Does what Account::examine promises.
std::vector<Checkup> examine_setup(Api& api, const Settings& settings, Backend& backend,
                                   const std::string& default_queue);

}  // namespace ml_task::volc
