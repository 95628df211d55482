#include "cli/app/vendor_cli.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>

#include "config/profile.hpp"
#include "config/vendor_program.hpp"
#include "util/error.hpp"
#include "util/process.hpp"

namespace ml_task::cli {
namespace {

/// Keeps two copies of ml_task from passing a command back and forth.
constexpr const char* passed_variable = "ML_TASK_PASSED_ON";

/// Returns the profile's name if it has `ReadOnly`. The vendor's CLI does not need our config, so a
/// fault in that must not stop it.
std::optional<std::string> read_only_profile(const Variables& environment) {
  try {
    Diagnostics ignored;
    const Profile profile = load_profile(std::nullopt, environment, ignored);
    return profile.is_read_only ? std::optional(profile.name) : std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace

bool is_called_volc() {
  return std::string_view(program_invocation_short_name) == "volc";
}

void pass_to_vendor(const Strings& words, const std::string& command,
                    const Variables& environment) {
  if (command == "upgrade") {
    throw Error(ErrorKind::Invalid, "unsupported",
                "this `volc` is ml_task, and the vendor's `upgrade` would replace it",
                "to upgrade ml_task, replace its binary");
  }
  const bool was_passed_to_us = find_variable(environment, passed_variable) == command;
  const std::optional<Path> program = find_vendor_cli(environment);
  if (was_passed_to_us || !program) {
    throw Error(
        ErrorKind::Invalid, "unknown-command",
        fmt::format("this `volc` is ml_task, which has no `{}`, and the vendor's CLI was not found",
                    command),
        "keep the vendor's binary on your PATH as `volc.vendor`, or name it in ML_TASK_VENDOR_CLI; "
        "`volc --help` lists our commands");
  }
  if (const std::optional<std::string> profile = read_only_profile(environment)) {
    throw Error(ErrorKind::Refused, "read-only",
                fmt::format("profile `{}` has `ReadOnly: true`, so `{}` is not passed to the "
                            "vendor's CLI, where it could change something",
                            *profile, command),
                "use another profile");
  }
  Strings arguments = words;
  arguments.insert(arguments.begin(), "volc");
  setenv(passed_variable, command.c_str(), 1);
  std::signal(SIGPIPE, SIG_DFL);
  std::signal(SIGXFSZ, SIG_DFL);
  execv(program->c_str(), null_terminated(arguments).data());
  throw errno_error("run " + program->string());
}

}  // namespace ml_task::cli
