#include <fmt/core.h>

#include <algorithm>

#include "server/runner/runner.hpp"

namespace ml_task::server {
namespace {

/// Keeps one poll short, whatever the size of the log.
constexpr std::int64_t max_lines_at_once = 20'000;
constexpr std::int64_t killed_code = 137;

class Simulator final : public Runner {
 public:
  explicit Simulator(const Scenario& scenario) : scenario_(scenario) {}

  void check(const JobSpec& /*spec*/) override {}
  void place(JobRecord& /*job*/) override {}
  void finish(const JobRecord& /*job*/) override {}

  bool start(const JobRecord& job) override {
    return now() >= *job.admitted + outcome_of(job).start_after;
  }

  void poll(const JobRecord& job, InstanceRecord& instance, std::vector<LogRow>& rows) override {
    const Outcome& outcome = outcome_of(job);
    const Time started = job.started.value_or(now());
    const std::optional<Exit> exit = exit_of(job, outcome, started);
    const Time until = exit ? exit->time : now();
    const std::int64_t count = job.started ? outcome.numbered_lines + std::ssize(outcome.log) : 0;
    const std::int64_t last = instance.log_position + max_lines_at_once;
    for (std::int64_t& line = instance.log_position; line < count; ++line) {
      LogRow row = row_of(job, instance, outcome, line);
      if (row.time > until) {
        break;
      }
      if (line == last) {
        return;
      }
      if (outcome.late_every == 0 || (line + 1) % outcome.late_every != 0) {
        rows.push_back(std::move(row));
      }
    }
    for (std::int64_t late = outcome.late_every; exit && late > 0 && late <= instance.log_position;
         late += outcome.late_every) {
      rows.push_back(row_of(job, instance, outcome, late - 1));
    }
    instance.exit = exit;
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

  static LogRow row_of(const JobRecord& job, const InstanceRecord& instance, const Outcome& outcome,
                       std::int64_t line) {
    const double share = static_cast<double>(line) /
                         static_cast<double>(outcome.numbered_lines + std::ssize(outcome.log));
    return {job.id, instance.role, instance.index,
            *job.started + std::chrono::duration_cast<Duration>(outcome.run_for * share),
            line < outcome.numbered_lines ? fmt::format("line {}", line + 1)
                                          : outcome.log[line - outcome.numbered_lines]};
  }

  static std::optional<Exit> exit_of(const JobRecord& job, const Outcome& outcome, Time started) {
    const Duration deadline = job.spec->deadline;
    if (deadline > Duration() && (outcome.forever || outcome.run_for > deadline)) {
      if (now() >= started + deadline) {
        return Exit{started + deadline, killed_code, Cause::Deadline};
      }
    } else if (job.started && !outcome.forever && now() >= started + outcome.run_for) {
      return Exit{started + outcome.run_for,
                  outcome.cause == Cause::None ? outcome.exit_code : killed_code, outcome.cause};
    }
    return job.verdict ? std::optional(Exit{now(), killed_code, Cause::Stopped}) : std::nullopt;
  }

  const Scenario& scenario_;
};

}  // namespace

std::unique_ptr<Runner> make_simulator(const Scenario& scenario) {
  return std::make_unique<Simulator>(scenario);
}

}  // namespace ml_task::server
