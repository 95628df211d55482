#include <fmt/core.h>

#include "cli/app/commands.hpp"
#include "cli/views/queue_text.hpp"
#include "resources/known_flavors.hpp"

namespace ml_task::cli {
namespace {

/// Nothing if the platform cannot be asked.
std::optional<Shapes> platform_flavors(Context& context) {
  try {
    return context.backend({.disable_retries = true}).capacity().flavors();
  } catch (const Error& error) {
    context.terminal().warning(
        fmt::format("{}\n  so these are from ml_task's own short table", error.what()));
    return std::nullopt;
  }
}

ExitStatus run_flavors(const Arguments& arguments, Context& context) {
  const std::optional<Shapes> listed =
      arguments.flag("offline") ? std::nullopt : platform_flavors(context);
  const Shapes& all = listed ? *listed : known_flavors();
  const std::string wanted = join(arguments.operands(), "");
  Shapes flavors = all;
  std::erase_if(flavors, [&](const Shape& flavor) { return !contains(flavor.id, wanted); });
  if (flavors.empty() && !wanted.empty()) {
    const Strings similar = similar_flavors(wanted, all);
    const std::string hint = similar.empty() ? "" : "it is like " + list_choices(similar);
    if (listed) {
      throw Error(ErrorKind::NotFound, fmt::format("the platform lists no flavor `{}`", wanted),
                  hint);
    }
    context.terminal().note(
        fmt::format("`{}` is not in the table, though the platform may have it{}", wanted,
                    hint.empty() ? "" : "; " + hint));
  }
  print_shapes(std::move(flavors), true, arguments, context);
  return ExitStatus::Done;
}

}  // namespace

Command flavors_command() {
  return {.name = "flavors",
          .summary = "List the named flavors, with their sizes",
          .operands = "[TEXT]",
          .max_operands = 1,
          .details = "With TEXT, only those whose name holds it. Memory is in GiB.",
          .options =
              shape_filter_options() +
              Options{{{"offline"}, "", "Use ml_task's own short table, as it does without keys"}},
          .examples = {"ml_task flavors --gpus 8", "ml_task flavors ml.pni2.3xlarge --offline"},
          .run = run_flavors};
}

}  // namespace ml_task::cli
