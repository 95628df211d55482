#include <fmt/core.h>

#include <algorithm>

#include "cli/app/commands.hpp"
#include "cli/options/task_ids.hpp"
#include "cli/views/job_text.hpp"
#include "flows/load.hpp"
#include "flows/log_reader.hpp"
#include "util/interrupt.hpp"
#include "util/json.hpp"
#include "util/shown_text.hpp"
#include "util/unicode.hpp"

namespace ml_task::cli {
namespace {

constexpr std::size_t max_instances = 8;

std::vector<Load> loads_of(const Job& job, const Arguments& arguments, Context& context) {
  const bool reaches_nodes = context.backend().abilities().reaches_nodes;
  std::vector<InstanceName> instances =
      arguments.text("instance") ? std::vector{choose_instance(job, *arguments.text("instance"))}
                                 : all_instances(job);
  if (!reaches_nodes || job.progress.status != Status::Running) {
    context.terminal().note(
        !reaches_nodes ? "the platform publishes no API for a task's load; its console has charts"
                       : "the task is not running, so it has no load");
    instances.clear();
  } else if (instances.size() > max_instances) {
    context.terminal().note(
        fmt::format("these are the first {} instances; `--instance` picks another", max_instances));
    instances.resize(max_instances);
  }
  std::vector<Load> loads;
  std::ranges::transform(instances, std::back_inserter(loads), [&](const InstanceName& instance) {
    return measure_load(job, instance, context.backend().access());
  });
  return loads;
}

std::string load_text(const Job& job, const std::vector<Load>& loads, Palette palette) {
  Table table({"INSTANCE", "CORES", "MEMORY IN GIB", "PROCESSES"});
  std::string cards;
  for (const Load& load : loads) {
    const ResourceSpec* const held =
        std::ranges::find(job.roles, load.instance.role, &Role::name)->spec();
    table.add_row({{load.instance.text()},
                   {fmt::format("{:.2f}{}", load.cores,
                                held == nullptr ? "" : " of " + format_number(held->cpu))},
                   {fmt::format("{:.2f}{}", load.memory_gib,
                                held == nullptr ? "" : " of " + format_number(held->memory_gib))},
                   {std::to_string(load.processes)}});
    cards += load.cards.empty()
                 ? ""
                 : printable(fmt::format("\nCards of {}:\n  {}\n", load.instance.text(),
                                         join(load.cards, "\n  ")));
  }
  return printable_line(fmt::format("{} {}: {}, run time {}, on {}", job.id, job.name,
                                    job.progress.status_word(), run_time_text(job.progress),
                                    short_roles_text(job.roles))) +
         '\n' + (loads.empty() ? "" : table.render(palette) + cards);
}

ExitStatus run_top(const Arguments& arguments, Context& context) {
  const std::string id = only_task_id(arguments);
  const bool repeats = Terminal::output_width() && Terminal::is_interactive() &&
                       !arguments.flag("once") && !context.wants_json();
  for (const char* clear = ""; true; clear = "\x1b[H\x1b[J") {
    const Job job = context.backend().jobs().status({id}).front();
    const std::vector<Load> loads = loads_of(job, arguments, context);
    Json rows = Json::array();
    for (const Load& load : loads) {
      rows.push_back({{"Instance", load.instance.text()},
                      {"Cores", load.cores},
                      {"Memory", load.memory_gib},
                      {"Processes", load.processes},
                      {"Cards", load.cards}});
    }
    context.wants_json()
        ? print_json(rows)
        : Terminal::print((loads.empty() ? "" : clear) +
                          load_text(job, loads, context.terminal().output_palette()));
    if (!repeats || loads.empty()) {
      return ExitStatus::Done;
    }
    pause_for(Seconds(4));
  }
}

}  // namespace

Command top_command() {
  return {.name = "top",
          .summary = "Show a running task's load",
          .operands = "ID",
          .max_operands = 1,
          .details = "For Slurm and `--profile local`. On a terminal it repeats until Ctrl-C.",
          .options = {id_option({"t"}),
                      {{"instance", "i"}, "NAME", "Only this instance"},
                      {{"once"}, "", "Do not repeat"}},
          .examples = {"ml_task top 4242"},
          .run = run_top};
}

}  // namespace ml_task::cli
