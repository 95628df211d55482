#include "flows/submit/submit.hpp"

#include <algorithm>

#include "flows/jobs/live_gpus.hpp"
#include "flows/submit/recent_submits.hpp"
#include "flows/submit/resume.hpp"
#include "flows/submit/script_messages.hpp"
#include "resources/quota.hpp"
#include "task/variants.hpp"

namespace ml_task {
namespace {

/// Returns the hint about `--no-check`, unless the task would be refused even with that.
std::string no_check_hint(const Findings& findings) {
  const auto is_always_checked = [](const Finding& finding) {
    return finding.severity == Severity::Error &&
           (finding.code.starts_with("code-") || finding.code == "no-size");
  };
  if (std::ranges::any_of(findings, is_always_checked)) {
    return "";
  }
  return "to let the platform decide, add `--no-check` (or `NoCheck: true` in the profile, or "
         "ML_TASK_NO_CHECK=1)";
}

/// Returns how many GPUs the planned task asks for. Throws Error if its size is not known.
double gpus_of_task(const Preparation& preparation, Backend& backend) {
  const Task& task = preparation.plan->task;
  // With `--no-check`, the queue's facts have no flavors.
  const std::optional<double> gpus = are_sizes_known(task.roles, preparation.queue)
                                         ? demand_of(task.roles, preparation.queue).all_gpus()
                                         : gpus_of(task.roles, backend.capacity().flavors());
  if (!gpus) {
    throw uncountable_gpus("the task");
  }
  return backend.jobs().count_gpus(task, *gpus);
}

/// Throws Error, of the kind Refused, if the task would go over `options.max_gpus`. The tasks that
/// it starts `after` do not count.
void require_gpus_for(const Preparation& preparation, const Strings& after,
                      const SendOptions& options, Backend& backend) {
  if (!options.max_gpus) {
    return;
  }
  GpuRequest request{.subject = "the task", .gpus = gpus_of_task(preparation, backend)};
  if (request.gpus > 0) {
    const RecentSubmits recent(options.recent, options.scope, backend.account().login());
    const auto may_overlap = [&](const Job& job) { return std::ranges::count(after, job.id) == 0; };
    request.others = count_live_gpus(recent.ids(std::nullopt), may_overlap, backend);
  }
  require_within_max_gpus(request, *options.max_gpus);
}

}  // namespace

Preparation check_and_plan(TaskFile& file, const SubmitOptions& options, Backend& backend,
                           Events& events) {
  const auto report = [&](const Diagnostics& diagnostics) {
    events.diagnostics(options.batch_script ? in_words_of_sbatch(diagnostics, options.batch_script)
                                            : diagnostics);
  };
  const std::optional<ErrorKind> failure = check_offline(file, backend.jobs(), options);
  report(file.diagnostics());
  if (failure) {
    throw Error(*failure, refusal_code(*failure), "nothing was submitted");
  }

  Preparation preparation = prepare_submit(file.task(), backend, options, choices_of(file));
  report(file.locate(preparation.findings));
  if (!preparation.plan) {
    throw Error(ErrorKind::Refused, "task-refused", "nothing was submitted",
                no_check_hint(preparation.findings));
  }
  return preparation;
}

void require_gpus_for_dry_run(const Preparation& preparation, const SendOptions& options,
                              Backend& backend) {
  if (!options.key) {
    require_gpus_for(preparation, preparation.plan->task.after, options, backend);
  } else if (options.max_gpus) {
    require_within_max_gpus({.subject = "the task", .gpus = gpus_of_task(preparation, backend)},
                            *options.max_gpus);
  }
}

std::string upload_and_send(const Preparation& preparation, SendOptions options, Backend& backend,
                            Events& events) {
  const auto require_room = [&](const Strings& after) {
    require_gpus_for(preparation, after, options, backend);
    if (preparation.resumed) {
      require_run_is_idle(*preparation.resumed, backend);
    }
  };
  // The upload waits until send_once() knows that a task must be created.
  options.before_sending = [&, check = options.before_sending] {
    if (check) {
      check();
    }
    if (!options.await_turn) {
      require_room({});
    }
    if (preparation.code) {
      upload_code(*preparation.code, backend.code(), events);
    }
  };
  if (options.await_turn) {
    // What counts is the tasks that are live once the wait is over.
    options.await_turn = [&, wait = options.await_turn] {
      Strings after = wait();
      require_room(after);
      return after;
    };
  }
  options.legacy_task = preparation.legacy_task;
  options.code = preparation.code;
  return send_once(*preparation.plan, preparation.queue, options, backend, events);
}

bool lacks_its_log_copy(const Plan& plan, const std::string& id, Jobs& jobs) {
  try {
    return !plan.task.log_bucket.empty() && jobs.describe({id}).front().task.log_bucket.empty();
  } catch (const Error&) {
    return false;  // The wait that follows knows how to sit out an outage.
  }
}

}  // namespace ml_task
