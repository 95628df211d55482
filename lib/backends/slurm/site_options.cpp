#include "backends/slurm/site_options.hpp"

#include <fmt/core.h>

#include <csignal>

#include "sbatch/directives.hpp"
#include "sbatch/values.hpp"
#include "util/names.hpp"

namespace ml_task::slurm {
namespace {

constexpr auto warning_signals = std::to_array<Named<int>>({
    {SIGHUP, "HUP"},
    {SIGINT, "INT"},
    {SIGQUIT, "QUIT"},
    {SIGABRT, "ABRT"},
    {SIGUSR1, "USR1"},
    {SIGUSR2, "USR2"},
    {SIGALRM, "ALRM"},
    {SIGTERM, "TERM"},
    {SIGXCPU, "XCPU"},
});

std::optional<std::string> option_value(const Strings& options, std::string_view name) {
  Diagnostics ignored;
  const sbatch::Directives directives =
      sbatch::read_directives(make_source("", "#!/bin/bash\n" + option_lines(options)), ignored);
  const sbatch::Directive* const directive = sbatch::last_named(directives, name);
  return directive == nullptr ? std::nullopt : directive->value;
}

/// Reads `USR1`, `SIGUSR1` or `10`.
std::optional<std::string> signal_name_of(std::string_view text) {
  for (const auto& [number, name] : warning_signals) {
    if (text == name || text == fmt::format("SIG{}", name) || text == std::to_string(number)) {
      return std::string(name);
    }
  }
  return std::nullopt;
}

}  // namespace

std::string option_lines(const Strings& options) {
  std::string lines;
  for (const std::string& option : options) {
    lines += fmt::format("#SBATCH {}\n", replace_all(trim(option), "\n", " "));
  }
  return lines;
}

std::optional<Seconds> time_limit_in(const Strings& options) {
  const std::optional<std::string> value = option_value(options, "time");
  return value ? sbatch::parse_time_limit(*value) : std::nullopt;
}

std::optional<WarningSignal> warning_signal_in(const Strings& options) {
  // The value has the form `[R][B]:SIGNAL@SECONDS`, where only the signal is required.
  const std::string value = to_upper(option_value(options, "signal").value_or(""));
  const std::size_t colon = value.rfind(':');
  const std::string flags = colon == std::string::npos ? "" : value.substr(0, colon + 1);
  const std::string rest = value.substr(flags.size());
  const std::string signal = rest.substr(0, rest.find('@'));
  const std::optional<std::string> name = signal_name_of(signal);
  if (!name) {
    return std::nullopt;
  }
  const char* const new_flags = contains(flags, "R") ? "RB" : "B";
  return WarningSignal{
      .name = *name,
      .replacement = fmt::format("{}:URG{}", new_flags, rest.substr(signal.size())),
      .is_for_batch_shell = contains(flags, "B")};
}

}  // namespace ml_task::slurm
