#include "batch/survey.hpp"

#include "resources/outlook.hpp"
#include "resources/quota.hpp"

namespace ml_task::batch {
namespace {

/// Adds `amount` times `factor` to the sum, which becomes unknown if either is.
void add_product(std::optional<double>& sum, std::optional<double> amount,
                 std::optional<double> factor) {
  if (sum && amount && factor) {
    *sum += *amount * *factor;
  } else {
    sum.reset();
  }
}

/// Returns the longest that a task can hold its resources, with its retries. Returns nothing if it
/// has no deadline.
std::optional<double> max_hours_of(const Task& task) {
  if (task.deadline.value_or(Seconds()) <= Seconds()) {
    return std::nullopt;
  }
  const std::int64_t retries = task.retry.enabled ? task.retry.max_retries.value_or(1) : 0;
  const Seconds longest = *task.total_time() * (1 + retries) + task.exit_delay.value_or(Seconds());
  return longest / std::chrono::duration<double>(std::chrono::hours(1));
}

std::optional<Plan> plan_if_possible(const Task& task, Preparer& preparer) {
  try {
    return preparer.prepare(task, "only compared").plan;
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::NotFound) {
      throw;
    }
    return std::nullopt;
  }
}

}  // namespace

double Survey::add(const Task& task, const QueueFacts& queue, const Jobs& jobs) {
  const double own_gpus = jobs.count_gpus(task, demand_of(task.roles, queue).all_gpus());
  const std::optional<double> price = price_per_hour(task.roles, queue);
  const std::optional<double> hours = max_hours_of(task);
  gpus += own_gpus;
  add_product(hourly_cost, price, 1);
  add_product(max_cost, price, hours);
  add_product(max_gpu_hours, own_gpus, hours);
  are_sizes_known = are_sizes_known && ml_task::are_sizes_known(task.roles, queue);
  return own_gpus;
}

void Survey::add(const Survey& other) {
  gpus += other.gpus;
  add_product(hourly_cost, other.hourly_cost, 1);
  add_product(max_cost, other.max_cost, 1);
  add_product(max_gpu_hours, other.max_gpu_hours, 1);
  are_sizes_known = are_sizes_known && other.are_sizes_known;
}

void Survey::require_sizes_for(const std::string& limit) const {
  if (!are_sizes_known) {
    throw Error(ErrorKind::Refused, "unknown-flavor",
                limit + " cannot be kept, because the size of the task's flavor is not known",
                "use a `ResourceSpec`, or leave out `--no-check`");
  }
}

Diagnostics ProblemFilter::new_problems(const TaskFile& file) {
  Diagnostics problems = file.empty_diagnostics();
  for (const Diagnostic& diagnostic : file.diagnostics().sorted()) {
    const Span& span = diagnostic.span;
    ProblemKind kind{diagnostic.severity, diagnostic.code, span.source ? span.source->name : "",
                     span.begin};
    // Warnings about the code are all at one key, but each names other files.
    if (diagnostic.code.starts_with("code-")) {
      kind.message = diagnostic.message;
    }
    if (shown_.insert(kind).second) {
      problems.add(diagnostic);
    }
  }
  return problems;
}

std::optional<Likeness> find_closest_choice(const Task& submitted, const TaskFile& file,
                                            Preparer& preparer) {
  std::optional<Likeness> closest;
  for (std::size_t number = 0; number <= file.family().alternatives.size(); ++number) {
    const std::optional<Plan> plan =
        plan_if_possible(file.with_alternative(number).task(), preparer);
    if (!plan) {
      continue;
    }
    Likeness likeness{number, compare_settings(submitted, plan->task)};
    if (!closest || likeness.changes.size() < closest->changes.size()) {
      closest = std::move(likeness);
    }
  }
  return closest;
}

}  // namespace ml_task::batch
