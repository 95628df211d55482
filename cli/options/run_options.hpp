#pragma once

#include "cli/app/arguments.hpp"
#include "cli/app/context.hpp"
#include "remote/project.hpp"
#include "remote/run_settings.hpp"

namespace ml_task::cli {

enum class RunKind : std::uint8_t { Run, Debug, Shell };

/// The options that make up a command's RunSettings, and those about checks and code.
Options run_options(RunKind kind);

struct RunRequest {
  /// With the profile's defaults, and with every variable's value.
  remote::RunSettings settings;
  std::optional<remote::Project> project;  ///< only a shell may have none
  Strings settings_given;                  ///< the keys that the options or the saved run set
};

/// The saved run, if one is named, with the options over it. It also does what `--save` asks.
RunRequest read_run_request(RunKind kind, const Arguments& arguments, Context& context);

}  // namespace ml_task::cli
