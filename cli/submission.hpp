#pragma once

#include "cli/context.hpp"
#include "task/overrides.hpp"

// What `submit` and `rerun` share: all that follows from having a task file.

namespace ml_task::cli {

Options submission_options();

ExitStatus submit_task(const SourcePtr& source, const Overrides& overrides,
                       const Arguments& arguments, Context& context);

}  // namespace ml_task::cli
