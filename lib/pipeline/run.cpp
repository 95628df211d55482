#include "pipeline/run.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "batch/controller.hpp"
#include "batch/stored_batch.hpp"
#include "pipeline/scheduler.hpp"
#include "util/interrupt.hpp"

namespace ml_task::pipeline {
namespace {

bool is_over(const Pipeline& pipeline) {
  return std::ranges::all_of(progress_of(pipeline),
                             [](const auto& step) { return is_settled(step.second.state); });
}

void require_known_step(const std::string& name, const Steps& steps) {
  Strings names;
  std::ranges::transform(steps, std::back_inserter(names), &Step::name);
  if (!name.empty() && std::ranges::count(names, name) == 0) {
    throw Error(ErrorKind::Invalid, "no-such-step", fmt::format("there is no step `{}`", name),
                "use " + list_choices(names));
  }
}

/// Keeps an edit of `After` from running a step again that has run by the journal's `earlier`
/// steps.
void waive_new_predecessors(const Steps& earlier, const ProgressByStep& earlier_progress,
                            Pipeline& pipeline, Events& events) {
  for (const Step& step : pipeline.steps()) {
    const auto old = std::ranges::find(earlier, step.name, &Step::name);
    if (old == earlier.end() || !has_tasks(earlier_progress.at(step.name).state)) {
      continue;
    }
    const auto added = std::ranges::find_if(step.after, [&](const std::string& name) {
      return std::ranges::count(old->after, name) == 0;
    });
    if (added != step.after.end()) {
      pipeline.waivers()[step.name] = next_attempt_of(pipeline) - 1;
      events.warning("step-outdated",
                     fmt::format("step `{0}` was started before it had to wait for `{1}`, and is "
                                 "kept\n  `--from {0}` runs it again",
                                 step.name, *added));
    }
  }
}

/// Carries out `--from`. The same command must be able to carry on after a kill, so a rerun that no
/// command has seen to its end is not begun again.
void ask_for_rerun(const std::string& step, Pipeline& pipeline, const batch::Site& site,
                   Events& events) {
  const auto earlier = pipeline.reruns().find(step);
  if (earlier != pipeline.reruns().end() && !earlier->second.is_over) {
    events.warning(
        "rerun-resumed",
        fmt::format("a rerun from step `{}` was interrupted, so this command only finishes that "
                    "one\n  once it has ended, the same command starts another",
                    step));
    return;
  }
  std::set<std::string> affected = steps_following(step, pipeline.steps());
  affected.insert(step);
  for (const Member& member : pipeline.members()) {
    if (member.is_live() && affected.contains(member.step)) {
      throw Error(
          ErrorKind::Refused, "run-is-live",
          fmt::format("task {} is still live, so its step cannot run again yet", member.name),
          fmt::format("leave out `--from` to wait for it, or stop it with `{}`",
                      site.command_line(pipeline.command("cancel"))));
    }
  }
  const int attempt = next_attempt_of(pipeline);
  pipeline.reruns()[step] = {.attempt = attempt};
}

/// Throws Error unless each step that is still to start fits by itself. Steps that could run side
/// by side take turns if they must.
void require_gpus(const RunResult& result, batch::GpuAllowance& allowance) {
  for (const auto& [step, progress] : progress_of(result.pipeline)) {
    const StepSurvey& survey = result.surveys.at(step);
    if (progress.state < StepState::Live && survey.tasks > 0) {
      const double each = survey.totals.gpus / static_cast<double>(survey.tasks);
      allowance.require_room(fmt::format("step `{}`", step), std::vector(survey.tasks, each),
                             survey.totals);
    }
  }
}

}  // namespace

Status RunResult::status() const {
  const batch::Tally tally = pipeline.tally_of_wanted();
  if (tally.failed > 0) {
    return Status::Failed;
  }
  return reason_to_stop || tally.killed > 0 || !is_over(pipeline) ? Status::Killed
                                                                  : Status::Success;
}

RunResult run_pipeline(const RunRequest& request, const batch::Site& site,
                       batch::BatchEvents& events) {
  const batch::RunOptions& options = request.options;
  require_known_step(request.from, request.steps);
  RunResult result{.pipeline = Pipeline(request.name)};
  Pipeline& pipeline = result.pipeline;
  batch::Journal journal = batch::open_journal_to_run(pipeline, options.is_dry, site);
  const Steps earlier_steps = pipeline.steps();
  const ProgressByStep earlier_progress = progress_of(pipeline);
  pipeline.set_steps(request.steps);
  StepTasks tasks(pipeline, request.overrides, request.submit, site.backend, events.messages());
  Scheduler scheduler(pipeline, journal, tasks, events);
  batch::Controller controller(pipeline, journal, scheduler, site, events, options);
  try {
    result.surveys = tasks.check_all();
    for (const auto& [step, survey] : result.surveys) {
      if (options.limits.max_gpu_hours) {
        survey.totals.require_sizes_for("the budget");
      }
    }
    scheduler.note_earlier_jobs(controller.catch_up());
    waive_new_predecessors(earlier_steps, earlier_progress, pipeline, events.messages());
    if (!request.from.empty()) {
      ask_for_rerun(request.from, pipeline, site, events.messages());
    }
    if (options.retries_failed) {
      scheduler.retry_failed();
    }
    require_gpus(result, controller.gpu_allowance());
    if (options.is_dry) {
      controller.read_ended_logs();
      scheduler.advance();
      return result;
    }
    // The code must be stored now, since it may be edited before a later step starts.
    if (!is_over(pipeline) || options.retries_failed) {
      tasks.upload_all();
    }
  } catch (const Interrupted&) {
    // An earlier run's tasks may be live. A mistake in a task file is no reason to stop them.
    if (!options.is_dry && pipeline.tally().live > 0) {
      controller.end_early();
    }
    throw;
  }
  pipeline.write_settings(journal);
  journal.flush();
  result.reason_to_stop = controller.run();
  result.refusals = scheduler.refusals();
  if (result.reason_to_stop || is_over(pipeline)) {
    pipeline.end_reruns();
    pipeline.write_settings(journal);
    journal.flush();
  }
  return result;
}

void require_whole_logs(const Pipeline& pipeline) {
  const auto partial = std::ranges::find_if(pipeline.members(), &Member::has_partial_log);
  if (partial != pipeline.members().end() && !is_over(pipeline)) {
    throw Error(
        ErrorKind::Unavailable, "partial-log",
        fmt::format("the outputs of {} are not known, because its log is partial", partial->name),
        "run the same command again; it reads that log again, and no task has to run again");
  }
}

}  // namespace ml_task::pipeline
