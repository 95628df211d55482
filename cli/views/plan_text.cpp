#include "cli/views/plan_text.hpp"

#include <fmt/core.h>

#include "cli/options/code_options.hpp"
#include "cli/views/job_text.hpp"
#include "cli/views/json_values.hpp"
#include "cli/views/queue_text.hpp"
#include "flows/queues.hpp"
#include "resources/outlook.hpp"
#include "resources/quota.hpp"
#include "util/json.hpp"

namespace ml_task::cli {
namespace {

struct Forecast {
  std::optional<bool> starts_now;
  Strings reasons;
  Strings other_queues;
  std::optional<double> hourly_cost;
  std::optional<double> greatest_cost;
};

Strings reasons_to_wait(const Task& task, const QueueFacts& queue, Context& context) {
  Strings reasons;
  for (const Finding& obstacle : obstacles_to(task.roles, task.preemptible, queue)) {
    reasons.push_back(obstacle.message);
  }
  try {
    const Job newcomer{.preemptible = task.preemptible, .priority = task.priority};
    if (const std::size_t ahead =
            jobs_ahead_of(newcomer, occupants_of(queue, context.backend().jobs()), queue).size();
        ahead > 0) {
      reasons.push_back("it would be behind " +
                        count_of(static_cast<double>(ahead), "waiting task"));
    }
  } catch (const Error& error) {
    context.terminal().warning(
        fmt::format("cannot read who waits in the queue\n  {}", error.what()));
  }
  return reasons;
}

Forecast forecast_for(const Task& given, const Preparation& preparation,
                      const SubmitOptions& options, Context& context) {
  const Task& task = preparation.plan->task;
  const QueueFacts& queue = preparation.queue;
  Forecast forecast{.hourly_cost = price_per_hour(task.roles, queue)};
  if (forecast.hourly_cost && task.deadline > Seconds()) {
    forecast.greatest_cost = *forecast.hourly_cost *
                             (*task.deadline + task.exit_delay.value_or(Seconds())) /
                             std::chrono::duration<double>(std::chrono::hours(1));
  }
  if (queue.quota && queue.flavors) {
    forecast.reasons = reasons_to_wait(task, queue, context);
    forecast.starts_now = task.preemptible && forecast.reasons.empty()
                              ? std::nullopt
                              : std::optional(forecast.reasons.empty());
    forecast.other_queues = task.preemptible
                                ? Strings()
                                : queues_with_room(given, queue.id, options, context.backend());
  }
  return forecast;
}

std::string totals_text(const Amounts& demand, const QueueFacts& queue) {
  const Amounts free = queue.quota.value_or(Quota()).free();
  const auto line = [&](const std::string& amount, double available) {
    return queue.quota ? fmt::format("{}, of {} free", amount, format_number(available)) : amount;
  };
  Strings lines;
  for (const auto& [type, count] : demand.gpus) {
    lines.push_back(line(count_of(count, type + " GPU"), free.gpus_of(type)));
  }
  lines.push_back(line(count_of(demand.cpu, "core"), free.cpu));
  lines.push_back(line(format_number(demand.memory_gib) + " GiB", free.memory_gib));
  return demand.cpu > 0 ? join(lines, "\n") : "";
}

std::string cost_text(const Task& task, const Forecast& forecast) {
  if (!forecast.hourly_cost) {
    return "not known";
  }
  return fmt::format(
      "{:.2f} an hour at list prices\n{}", *forecast.hourly_cost,
      forecast.greatest_cost
          ? fmt::format("{:.2f} at the deadline, {}{}", *forecast.greatest_cost,
                        format_duration(*task.deadline), task.retry.enabled ? ", for each try" : "")
          : "no limit, since the task has no deadline");
}

std::string plan_text(const Task& given, const Preparation& preparation, const Forecast& forecast,
                      Palette palette) {
  const Task& task = preparation.plan->task;
  const QueueFacts& queue = preparation.queue;
  Strings roles;
  for (std::size_t i = 0; i < task.roles.size(); ++i) {
    const bool was_flavor = task.roles[i] != given.roles[i] && given.roles[i].flavor() != nullptr;
    roles.push_back(
        fmt::format("{}: {}{}", task.roles[i].name, role_text(task.roles[i]),
                    was_flavor ? "\n  in place of " + given.roles[i].flavor()->id : ""));
  }
  const char* const unknown =
      task.preemptible && queue.nodes() == nullptr ? "when there are idle resources" : "not known";
  Table table({});
  table.add_field("Task:", task.name);
  table.add_field("Queue:", queue.name.empty() || queue.id.empty()
                                ? queue.label()
                                : fmt::format("{} ({})", queue.name, queue.id));
  table.add_field("Roles:", join(roles, "\n"));
  table.add_field("Total:", totals_text(demand_of(task.roles, queue), queue));
  table.add_field("Starts:",
                  forecast.reasons.empty() ? (forecast.starts_now ? "now" : unknown)
                                           : "later, because\n" + join(forecast.reasons, "\n"),
                  forecast.reasons.empty() ? Style::Green : Style::Yellow);
  table.add_field("Room in:", join(forecast.other_queues, ", "));
  table.add_field("Cost:", cost_text(task, forecast));
  return fmt::format("{}\n{}\n{}\n", table.render(palette), palette.paint(Style::Bold, "Request:"),
                     preparation.plan->preview);
}

}  // namespace

void print_plan(const Task& given, const Preparation& preparation, const SubmitOptions& options,
                Context& context) {
  const Plan& plan = *preparation.plan;
  const FrozenCode* const code = preparation.code.get();
  const Forecast forecast = forecast_for(given, preparation, options, context);
  if (context.wants_json()) {
    print_json(
        {{"DryRun", true},
         {"Request", parse_json(plan.preview).value_or(plan.preview)},
         {"Code", code ? code_json(*code) : Json()},
         {"Total", amounts_json(demand_of(plan.task.roles, preparation.queue))},
         {"Free", preparation.queue.quota ? amounts_json(preparation.queue.quota->free()) : Json()},
         {"StartsNow", forecast.starts_now ? Json(*forecast.starts_now) : Json()},
         {"WaitsBecause", forecast.reasons},
         {"OtherQueues", forecast.other_queues},
         {"CostPerHour", number_or_null(forecast.hourly_cost)},
         {"CostAtDeadline", number_or_null(forecast.greatest_cost)}});
  } else {
    Terminal::print(plan_text(given, preparation, forecast, context.terminal().output_palette()));
  }
  if (code) {
    constexpr std::size_t max_listed = 20;
    const bool lists_all = code->snapshot.entries.size() <= max_listed;
    context.terminal().note(
        describe_code(*code, lists_all) +
        (lists_all ? "" : "\n  `ml_task upload --dry-run PATH` lists every file"));
  }
  context.terminal().note("this was a dry run, and nothing was created");
}

}  // namespace ml_task::cli
