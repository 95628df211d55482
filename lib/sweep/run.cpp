#include "sweep/run.hpp"

#include <fmt/core.h>

#include "batch/controller.hpp"
#include "batch/stored_batch.hpp"
#include "sweep/changes.hpp"
#include "sweep/halving.hpp"
#include "sweep/trial_tasks.hpp"
#include "util/interrupt.hpp"

namespace ml_task::sweep {
namespace {

/// Makes the trials of these points, and no others, the wanted ones.
void define_trials(Sweep& sweep, const std::vector<Point>& points) {
  for (Trial& trial : sweep.trials()) {
    trial.is_wanted = false;
  }
  for (const Point& point : points) {
    Trial& trial = sweep.trial(batch::member_name(sweep.name(), point));
    trial.parameters = point;
    trial.is_wanted = true;
  }
}

void warn_of_unused(const Strings& parameters, Events& events) {
  for (const std::string& name : parameters) {
    events.warning(
        "unused-parameter",
        fmt::format("nothing seems to use the parameter `{0}`, so its trials may all be the same\n "
                    " write `${{{0}}}` in the task, or read the variable `{1}` in the program",
                    name, variable_for(name)));
  }
}

SubmitOptions submit_options_for(const Sweep& sweep, const RunRequest& request) {
  SubmitOptions options = request.submit;
  options.needs_log = sweep.metric().has_value();
  return options;
}

/// The steps of a run that follow the reading of its journal.
class Runner final : private batch::Work {
 public:
  Runner(Sweep& sweep, batch::Journal& journal, const RunRequest& request, const batch::Site& site,
         batch::BatchEvents& events)
      : sweep_(sweep),
        journal_(journal),
        request_(request),
        options_(request.options),
        backend_(site.backend),
        events_(events.messages()),
        tasks_(sweep.name(), request.task_file, request.overrides,
               submit_options_for(sweep, request), site.backend),
        controller_(sweep, journal, *this, site, events, request.options) {}

  /// Checks every trial, learns what earlier runs did, and uploads the code unless it is a dry run.
  batch::Survey prepare() {
    if (options_.detaches) {
      check_detaching();
    }
    try {
      check_trials();
      resume();
      if (!options_.is_dry) {
        for (const CodeUpload* const code : tasks_.code_to_upload()) {
          upload_code(*code, backend_.code(), events_);
        }
      }
      return survey_;
    } catch (const Interrupted&) {
      // An earlier run's trials may be live. A mistake in the task is no reason to stop them.
      if (!options_.is_dry && sweep_.tally().live > 0) {
        controller_.end_early();
      }
      throw;
    }
  }

  std::optional<std::string> run() { return controller_.run(); }

 private:
  /// Throws Error if a limit needs a process that watches the sweep.
  void check_detaching() const {
    const Strings duties =
        batch::duties_of_run(*this, options_, !backend_.abilities().caps_batches);
    if (!duties.empty()) {
      throw Error(ErrorKind::Invalid, "usage",
                  "with `--detach`, nothing would be left to enforce " + join(duties, " or "),
                  "leave one or the other out; tmux or nohup keeps a sweep running without you");
    }
  }

  void check_trials() {
    tasks_.choose_alternative(sweep_, events_);
    const SweepSurvey survey = tasks_.check_all(sweep_, events_);
    warn_of_unused(survey.unused_parameters, events_);
    survey_ = survey.totals;
    if (options_.limits.max_gpu_hours) {
      survey_.require_sizes_for("the budget");
    }
  }

  /// Finds out what earlier runs did, and what is left to do. Throws Error if the task has changed
  /// since.
  void resume() {
    const std::vector<Job> submitted = controller_.catch_up();
    if (!submitted.empty() && tasks_.follow_alternative_of(submitted.front(), sweep_)) {
      events_.note("the sweep keeps the alternative that its earlier trials have instead");
      survey_ = tasks_.check_all(sweep_, events_).totals;
    }
    if (!request_.accepts_changes) {
      check_for_changes(submitted, options_.retries_failed, sweep_, tasks_, backend_, events_);
    }
    reset_failed_trials();
    const Tally tally = sweep_.tally();
    if (options_.detaches && options_.limits.max_live && tally.live > 0 && tally.pending > 0) {
      throw Error(ErrorKind::Refused, "run-is-live",
                  "earlier trials are still live, and would not count towards the cap",
                  "wait for them, or leave out `--detach`");
    }
    if (tally.pending > 0) {
      require_gpus();
    }
    sweep_.write_settings(journal_);
    for (const Trial& trial : sweep_.trials()) {
      journal_.write(trial);
    }
    journal_.flush();
  }

  void require_gpus() {
    std::vector<double> gpus;
    for (const Trial& trial : sweep_.trials()) {
      if (trial.is_listed() && trial.attempt.phase != Phase::Over) {
        gpus.push_back(trial.gpus);
      }
    }
    controller_.gpu_allowance().require_room("the sweep", std::move(gpus), survey_);
  }

  /// Makes pending again the trials that were refused and, if asked, those that failed.
  void reset_failed_trials() {
    for (Trial* const trial : sweep_.in_phase(Phase::Over)) {
      const int number = trial->attempt.number;
      const bool is_retried = options_.retries_failed && trial->is_wanted && trial->has_failed();
      if (trial->was_refused()) {
        trial->start_attempt(number);  // No task has this attempt's key yet.
      } else if (is_retried && number + 1 < batch::max_attempts) {
        trial->start_attempt(number + 1);
      }
    }
  }

  Plan plan(const Trial& trial) override { return tasks_.plan(trial); }

  [[nodiscard]] bool judges_live_logs() const override { return request_.stopping.is_on(); }

  std::vector<batch::EarlyStop> find_early_stops() override {
    std::vector<batch::EarlyStop> stops;
    if (request_.stopping.stops_on_nan) {
      for (Trial* const trial : diverged_trials(sweep_)) {
        stops.push_back({trial, /*has_diverged=*/true});
      }
    }
    // A trial that has diverged is hopeless too, so the others wait for the next round.
    if (request_.stopping.halving && stops.empty()) {
      for (Trial* const trial : hopeless_trials(sweep_, *request_.stopping.halving)) {
        stops.push_back({trial});
      }
    }
    return stops;
  }

  [[nodiscard]] Strings duties() const override {
    Strings duties;
    if (request_.stopping.halving) {
      duties.emplace_back("early stopping");
    }
    if (request_.stopping.stops_on_nan) {
      duties.emplace_back("`--stop-on-nan`");
    }
    return duties;
  }

  Sweep& sweep_;
  batch::Journal& journal_;
  const RunRequest& request_;
  const batch::RunOptions& options_;
  Backend& backend_;
  Events& events_;
  TrialTasks tasks_;
  batch::Controller controller_;
  batch::Survey survey_;
};

}  // namespace

Status RunResult::status() const {
  const Tally tally = sweep.tally_of_wanted();
  if (tally.failed > 0 || (tally.diverged > 0 && tally.succeeded + tally.stopped_early == 0)) {
    return Status::Failed;
  }
  return reason_to_stop || tally.killed + tally.pending > 0 ? Status::Killed : Status::Success;
}

RunResult run_sweep(const RunRequest& request, const batch::Site& site,
                    batch::BatchEvents& events) {
  RunResult result{.sweep = Sweep(request.name)};
  Sweep& sweep = result.sweep;
  batch::Journal journal = batch::open_journal_to_run(sweep, request.options.is_dry, site);
  request.metric.apply_to(sweep);
  if (request.stopping.is_on() && !sweep.metric()) {
    throw no_metric_error();
  }
  define_trials(sweep, request.points);
  if (request.recipe) {
    sweep.set_recipe(*request.recipe);
  }
  Runner runner(sweep, journal, request, site, events);
  result.survey = runner.prepare();
  if (!request.options.is_dry) {
    result.reason_to_stop = runner.run();
  }
  return result;
}

}  // namespace ml_task::sweep
