// The Runner that plays a scenario's outcomes instead of running commands.

#include <fmt/core.h>

#include <algorithm>

#include "server/runner/runner.hpp"

namespace ml_task::server {
namespace {

/// Keeps one poll short, whatever the size of the log.
constexpr std::int64_t max_lines_at_once = 20'000;
constexpr std::int64_t killed_code = 137;

std::int64_t line_count(const Outcome& outcome) {
  return outcome.numbered_lines + std::ssize(outcome.log);
}

/// A late line reaches the store only when its instance exits. `line` counts from 0.
bool is_late_line(const Outcome& outcome, std::int64_t line) {
  return outcome.late_every > 0 && (line + 1) % outcome.late_every == 0;
}

/// The lines are spread evenly over the time that the job runs.
LogRow simulated_row(const JobRecord& job, const InstanceRecord& instance, const Outcome& outcome,
                     std::int64_t line) {
  const double share = static_cast<double>(line) / static_cast<double>(line_count(outcome));
  LogRow row{.job_id = job.id,
             .role = instance.role,
             .index = instance.index,
             .time = *job.started + std::chrono::duration_cast<Duration>(outcome.run_for * share)};
  if (line < outcome.numbered_lines) {
    row.text = fmt::format("line {}", line + 1);
  } else {
    row.text = outcome.log[line - outcome.numbered_lines];
  }
  return row;
}

/// Adds the lines that are printed by `until`. Returns false if some are left for the next poll.
bool add_printed_rows(const JobRecord& job, InstanceRecord& instance, const Outcome& outcome,
                      Time until, std::vector<LogRow>& rows) {
  const std::int64_t batch_end = instance.log_position + max_lines_at_once;
  while (instance.log_position < line_count(outcome)) {
    LogRow row = simulated_row(job, instance, outcome, instance.log_position);
    if (row.time > until) {
      break;
    }
    if (instance.log_position == batch_end) {
      return false;
    }
    if (!is_late_line(outcome, instance.log_position)) {
      rows.push_back(std::move(row));
    }
    ++instance.log_position;
  }
  return true;
}

void add_late_rows(const JobRecord& job, const InstanceRecord& instance, const Outcome& outcome,
                   std::vector<LogRow>& rows) {
  if (outcome.late_every == 0) {
    return;
  }
  for (std::int64_t line = outcome.late_every - 1; line < instance.log_position;
       line += outcome.late_every) {
    rows.push_back(simulated_row(job, instance, outcome, line));
  }
}

/// Returns how the instances of a started job end if nobody stops them, or nothing if they never
/// do.
std::optional<Exit> planned_exit(const JobRecord& job, const Outcome& outcome) {
  const Duration deadline = job.spec->deadline;
  if (deadline > Duration() && (outcome.forever || outcome.run_for > deadline)) {
    return Exit{*job.started + deadline, killed_code, Cause::Deadline};
  }
  if (outcome.forever) {
    return std::nullopt;
  }
  const std::int64_t code = outcome.cause == Cause::None ? outcome.exit_code : killed_code;
  return Exit{*job.started + outcome.run_for, code, outcome.cause};
}

/// Returns nothing while the job's instances still run.
std::optional<Exit> exit_by_now(const JobRecord& job, const Outcome& outcome) {
  if (job.started) {
    const std::optional<Exit> planned = planned_exit(job, outcome);
    if (planned && now() >= planned->time) {
      return planned;
    }
  }
  if (job.verdict) {
    return Exit{now(), killed_code, Cause::Stopped};
  }
  return std::nullopt;
}

class Simulator final : public Runner {
 public:
  explicit Simulator(const Scenario& scenario) : scenario_(scenario) {}

  void check(const JobSpec& /*spec*/) override {}
  void place(JobRecord& /*job*/) override {}
  void finish(const JobRecord& /*job*/) override {}
  void change_deadline(const JobRecord& /*job*/) override {}

  bool start(const JobRecord& job) override {
    return now() >= *job.admitted + outcome_of(job).start_after;
  }

  void poll(const JobRecord& job, InstanceRecord& instance, std::vector<LogRow>& rows) override {
    const Outcome& outcome = outcome_of(job);
    const std::optional<Exit> exit = exit_by_now(job, outcome);
    const Time until = exit ? exit->time : now();
    if (job.started && !add_printed_rows(job, instance, outcome, until, rows)) {
      return;
    }
    if (exit) {
      add_late_rows(job, instance, outcome, rows);
      instance.exit = exit;
    }
  }

 private:
  /// The default scenario's last outcome matches every job.
  [[nodiscard]] const Outcome& outcome_of(const JobRecord& job) const {
    return *std::ranges::find_if(scenario_.outcomes, [&](const Outcome& outcome) {
      return contains(job.spec->name, outcome.name_part) &&
             contains(job.spec->command, outcome.command_part) &&
             (!outcome.tries || job.earlier_tries < *outcome.tries);
    });
  }

  const Scenario& scenario_;
};

}  // namespace

std::unique_ptr<Runner> make_simulator(const Scenario& scenario) {
  return std::make_unique<Simulator>(scenario);
}

}  // namespace ml_task::server
