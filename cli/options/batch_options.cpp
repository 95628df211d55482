#include "cli/options/batch_options.hpp"

#include <fmt/core.h>

#include "cli/app/backends.hpp"
#include "config/locations.hpp"
#include "util/digest.hpp"

namespace ml_task::cli {

batch::Site batch_site(const batch::Kind& kind, Context& context) {
  return batch_site(kind, context.backend(), context);
}

batch::Site batch_site(const batch::Kind& kind, Backend& backend, Context& context) {
  constexpr std::size_t length = 16;
  const std::string scope =
      sha256_hex(scope_of(context.profile(), context.environment())).substr(0, length);
  const Path journals =
      state_directory(context.environment()) / fmt::format("{}s", kind.noun) / scope;
  return {.backend = backend,
          .journals = journals,
          .settle = context.profile().settle,
          .command_line = [&context](const auto& words) { return context.command_line(words); },
          .kind = kind};
}

const std::string& batch_name_in(const batch::Kind& kind, const Arguments& arguments) {
  if (arguments.operands().empty()) {
    throw arguments.usage_error(
        fmt::format("`{}` needs the {}'s name", arguments.command().name, kind.noun));
  }
  const std::string& name = arguments.operands().front();
  if (name.ends_with(".yaml") || name.ends_with(".yml")) {
    throw arguments.usage_error(fmt::format(
        "`{}` takes the `Name` that is in the file, and not the file", arguments.command().name));
  }
  return name;
}

Options limit_options(const batch::Kind& kind) {
  return {
      {{"max-concurrent"},
       "N",
       fmt::format("Keep at most this many {}s waiting or running", kind.member_noun)},
      {{"max-gpu-hours"}, "N", fmt::format("Cancel the {} once it has used this much", kind.noun)},
      {{"fail-fast"},
       "",
       fmt::format("Cancel the {} when a {} fails", kind.noun, kind.member_noun)}};
}

batch::Limits read_limits(const Arguments& arguments, batch::Limits limits) {
  if (const auto cap = count_at_least(1, "max-concurrent", arguments)) {
    limits.max_live = cap;
  }
  if (const std::optional<std::string> hours = arguments.text("max-gpu-hours")) {
    limits.max_gpu_hours = parse_number(*hours).value_or(0);
  }
  if (limits.max_gpu_hours && *limits.max_gpu_hours <= 0) {
    throw arguments.usage_error("a budget of GPU hours must be a number above 0");
  }
  limits.fails_fast = arguments.setting("fail-fast").value_or(limits.fails_fast);
  return limits;
}

batch::RunOptions read_batch_run_options(const batch::Limits& limits, const Arguments& arguments,
                                         Context& context) {
  return {.limits = limits,
          .max_gpus = context.profile().max_gpus,
          .recent = recent_submits_folder(context.environment()),
          .scope = scope_of(context.profile(), context.environment()),
          .is_dry = arguments.flag("dry-run"),
          .retries_failed = arguments.flag("retry-failed"),
          .cancels_on_exit = arguments.flag("cancel-on-exit"),
          .stops_futile_retries = arguments.flag("stop-futile-retries"),
          .patterns = context.cause_patterns()};
}

std::optional<std::int64_t> count_at_least(std::size_t minimum, const std::string& option,
                                           const Arguments& arguments) {
  constexpr std::size_t maximum = 1'000'000'000;
  const std::optional<std::size_t> count = arguments.count(option);
  if (count && (*count < minimum || *count > maximum)) {
    throw arguments.usage_error(
        fmt::format("`--{}` takes a number from {} to {}", option, minimum, maximum));
  }
  return count;
}

}  // namespace ml_task::cli
