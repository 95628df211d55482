#include "cli/app/commands.hpp"
#include "cli/views/reporter.hpp"
#include "cli/views/shape_list.hpp"
#include "flows/account/queues.hpp"

namespace ml_task::cli {
namespace {

ExitStatus run_flavors(const Arguments& arguments, Context& context) {
  std::function<Shapes()> ask_platform;
  if (!arguments.flag("offline")) {
    ask_platform = [&] { return context.backend({.disable_retries = true}).capacity().flavors(); };
  }
  Reporter reporter(context.terminal());
  const Shapes flavors = find_flavors(join(arguments.operands(), ""), ask_platform, reporter);
  print_shapes(flavors, ShapeKind::Flavor, arguments, context);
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
