#pragma once

#include "cli/app/context.hpp"
#include "flows/submit.hpp"
#include "task/overrides.hpp"

// The options of the commands that take a task: what to change in it, and what to check.

namespace ml_task::cli {

Options override_options();
/// A flag for one key beats `--set`, which beats the file.
Overrides read_overrides(const Arguments& arguments, const Variables& environment);

/// Neither shows a value in its Error, since that may be a secret.
EnvVar read_assignment(const char* option, const std::string& text);
EnvVar read_secret(const std::string& name, const Variables& environment);

/// Those that dev boxes and services take too.
Options resource_options();
/// Leaves out the size.
SubmitOptions read_check_options(const Arguments& arguments, const Profile& profile);
SubmitOptions read_resource_options(const Arguments& arguments, const Profile& profile);

/// Those, and the ones about code and the back end.
Options check_options();
/// What a command with override_options() uploads: the code without its `--env-file` files.
SnapshotOptions read_code_options(const Arguments& arguments, Context& context);
SubmitOptions read_submit_options(const Arguments& arguments, Context& context);
BackendOptions read_backend_options(const Arguments& arguments);

}  // namespace ml_task::cli
