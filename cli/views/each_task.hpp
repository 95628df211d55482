#pragma once

#include <functional>

#include "cli/app/context.hpp"

// Reporting one action, such as a cancel, that is done to several tasks.

namespace ml_task::cli {

/// Shows each failure. If there is none, it prints "VERB success", as the vendor's `cancel` does.
/// With `-o json` it prints the ids that succeeded.
ExitStatus report_each_task(const Strings& ids, const std::string& verb, const Failures& failures,
                            const Context& context);

/// Calls `act` for each id, even after one has failed, and then reports as above.
ExitStatus for_each_task(const Strings& ids, const std::string& verb,
                         const std::function<void(const std::string&)>& act,
                         const Context& context);

}  // namespace ml_task::cli
