#pragma once

#include "cli/context.hpp"
#include "flows/submit.hpp"
#include "task/overrides.hpp"

// The options of the commands that take a task: what to change in it, and what to check.

namespace ml_task::cli {

Options override_options();
/// A flag for one key beats `--set`, which beats the file.
Overrides read_overrides(const Arguments& arguments, const Variables& environment);

/// Those that dev boxes and services take too.
Options resource_options();
SubmitOptions read_resource_options(const Arguments& arguments, const Profile& profile);

/// Those, and the ones about code and the back end.
Options check_options();
SubmitOptions read_submit_options(const Arguments& arguments, const Profile& profile);
BackendOptions read_backend_options(const Arguments& arguments);

}  // namespace ml_task::cli
