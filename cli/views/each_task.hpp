#pragma once

#include <functional>

#include "cli/app/context.hpp"

namespace ml_task::cli {

/// Shows each failure. Prints "VERB success" if there is none, as the vendor's `cancel` would; or,
/// as JSON, the ids that were done.
ExitStatus report_each_task(const Strings& ids, const std::string& verb, const Failures& failures,
                            const Context& context);

/// Does `act` for each id, and reports that. One that fails does not spare the rest.
ExitStatus for_each_task(const Strings& ids, const std::string& verb,
                         const std::function<void(const std::string&)>& act,
                         const Context& context);

}  // namespace ml_task::cli
