#pragma once

#include "cli/context.hpp"
#include "flows/send_once.hpp"
#include "task/overrides.hpp"

// What `submit` and `rerun` share: all that follows from having a task file.

namespace ml_task::cli {

Options submission_options();
/// What the profile says, and where records are kept.
SendOptions usual_send_options(Context& context);

ExitStatus submit_task(const SourcePtr& source, const Overrides& overrides,
                       const Arguments& arguments, Context& context);

}  // namespace ml_task::cli
