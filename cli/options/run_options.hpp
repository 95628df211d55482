#pragma once

#include "cli/app/arguments.hpp"
#include "cli/app/context.hpp"
#include "remote/run_request.hpp"

// The options that `run`, `debug` and `shell` share.

namespace ml_task::cli {

/// Returns the options that make up a command's RunSettings, and those about checks and code.
Options run_options(remote::RunKind kind);

/// Returns the saved run, if one is named, with the options over it and the profile's defaults
/// under it. It also does what `--save` asks.
remote::RunRequest read_run_request(remote::RunKind kind, const Arguments& arguments,
                                    Context& context);

}  // namespace ml_task::cli
