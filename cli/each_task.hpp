#pragma once

#include <functional>

#include "cli/context.hpp"

namespace ml_task::cli {

/// Does `act` for each id; one that fails does not spare the rest. Prints "VERB success" if none
/// does, as the vendor's `cancel` would; or, as JSON, the ids that were done.
ExitStatus for_each_task(const Strings& ids, const std::string& verb,
                         const std::function<void(const std::string&)>& act,
                         const Context& context);

}  // namespace ml_task::cli
