#include <fmt/core.h>

#include "cli/app/commands.hpp"
#include "cli/commands/queues/queue_operand.hpp"
#include "cli/views/listing.hpp"
#include "cli/views/queue_text.hpp"
#include "cli/views/shape_list.hpp"
#include "resources/facts_file.hpp"
#include "util/json.hpp"

namespace ml_task::cli {
namespace {

ExitStatus run_queue_list(const Arguments& /*arguments*/, Context& context) {
  const std::vector<QueueFacts> queues = context.backend().capacity().queues();
  Json rows = Json::array();
  for (const QueueFacts& queue : queues) {
    rows.push_back(queue_json(queue));
  }
  print_listing(queue_table(queues), rows, context);
  return ExitStatus::Done;
}

ExitStatus run_queue_show(const Arguments& arguments, Context& context) {
  const QueueFacts queue = read_queue_operand(arguments, Detail::Resources, context);
  const QueueJobs occupants = jobs_in_queue(queue, context.backend().jobs());
  if (context.wants_json()) {
    print_json(queue_json(queue, occupants));
  } else {
    Terminal::print(queue_text(queue, occupants, context.terminal().output_palette()));
  }
  return ExitStatus::Done;
}

ExitStatus run_queue_options(const Arguments& arguments, Context& context) {
  const QueueFacts queue = read_queue_operand(arguments, Detail::Allowlist, context);
  Reporter reporter(context.terminal());
  const Shapes offers = usable_offers(queue, reporter);
  if (const std::optional<std::string> path = arguments.text("save")) {
    replace_file(*path, to_facts_file(queue), /*keeps_mode=*/true);
    context.terminal().progress(
        fmt::format("Saved the facts of queue `{}` in {}", queue.label(), *path));
  }
  print_shapes(offers, ShapeKind::Offer, arguments, context);
  return ExitStatus::Done;
}

}  // namespace

Command queue_list_command() {
  return {.name = "queue list",
          .summary = "List the queues, with what is free in each",
          .examples = {"ml_task queue list"},
          .run = run_queue_list};
}

Command queue_show_command() {
  return {
      .name = "queue show",
      .summary = "Show a queue's quota, idle machines and tasks",
      .operands = "QUEUE",
      .max_operands = 1,
      .details = "Dev boxes, services and others' private tasks use quota too, and are not listed.",
      .examples = {"ml_task queue show gpu"},
      .run = run_queue_show};
}

Command queue_options_command() {
  return {.name = "queue options",
          .summary = "List the combinations that a queue offers",
          .operands = "QUEUE",
          .max_operands = 1,
          .details = "Memory is in GiB. Those above the queue's whole quota are left out.",
          .options =
              shape_filter_options() +
              Options{{{"save"}, "FILE", "Also save all its facts, for `validate --queue-facts`"}},
          .examples = {"ml_task queue options gpu --gpus 4",
                       "ml_task queue options gpu --save gpu-queue.json"},
          .run = run_queue_options};
}

}  // namespace ml_task::cli
