#include "sweep/controller.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "backend/server_clock.hpp"
#include "flows/outage.hpp"
#include "sweep/changes.hpp"
#include "util/interrupt.hpp"

namespace ml_task::sweep {
namespace {

constexpr std::size_t largest_batch = 256;
constexpr int max_unclear_sends = 20;
/// Following more logs than this, only to show them, would be unkind to the log service.
constexpr std::size_t max_followed_for_show = 32;
constexpr Duration longest_poll{5000};

/// Does the work, and returns the failure if the back end was unavailable for it.
std::optional<Error> try_through_outage(const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::Unavailable) {
      throw;
    }
    return error;
  }
  return std::nullopt;
}

}  // namespace

Controller::Controller(Sweep& sweep, Journal& journal, TrialTasks& tasks, Backend& backend,
                       SweepEvents& events, const RunOptions& options)
    : sweep_(sweep),
      journal_(journal),
      tasks_(tasks),
      backend_(backend),
      events_(events),
      options_(options),
      tracker_(sweep, journal, backend, events, options.settle) {}

void Controller::resume() {
  const std::size_t pending = sweep_.in_phase(Phase::Pending).size();
  std::vector<Job> submitted = tracker_.reconcile(!options_.is_dry);
  if (const std::size_t left = sweep_.in_phase(Phase::Pending).size(); left < pending) {
    events_.messages().note(fmt::format("found {} of this sweep that this machine's journal lacked",
                                        count_of(static_cast<double>(pending - left), "task")));
    // Whatever submitted them may have sent others that are not listed yet.
    if (const Duration age = !submitted.empty() && submitted.back().created
                                 ? server_now() - *submitted.back().created
                                 : Duration();
        !options_.is_dry && left > 0 && age < options_.settle + Seconds(1)) {
      pause_for(options_.settle);
      submitted = tracker_.reconcile(true);
    }
  }
  tracker_.poll();
  if (!options_.accepts_changes) {
    check_for_changes(submitted, options_.retries_failed, sweep_, tasks_, backend_,
                      events_.messages());
  }
  for (Trial* const trial : sweep_.in_phase(Phase::Over)) {
    if (trial->attempt.id.empty()) {
      trial->start_attempt(trial->attempt.number);  // it was refused, so it has cost nothing
    } else if (options_.retries_failed && trial->is_wanted && trial->has_failed() &&
               trial->attempt.number + 1 < max_attempts) {
      trial->start_attempt(trial->attempt.number + 1);
    }
  }
  if (options_.detaches && options_.limits.max_live && sweep_.tally().live > 0 &&
      sweep_.tally().pending > 0) {
    throw Error(ErrorKind::Refused,
                "earlier trials are still live, and would not count towards the cap",
                "wait for them, or leave out `--detach`");
  }
  if (sweep_.metric()) {
    journal_.write(*sweep_.metric());
  }
  for (const Trial& trial : sweep_.trials()) {
    journal_.write(trial);
  }
  journal_.flush();
}

std::optional<std::string> Controller::run() {
  const Duration shortest = backend_.abilities().min_poll_interval;
  const Duration longest =
      options_.limits.halving ? std::max(shortest, Duration(1000)) : longest_poll;
  Outage outage(events_.messages());
  Duration pause = shortest;
  for (Time next_look = now(); true;) {
    bool has_sent = false;
    try {
      std::optional<Error> failure;
      bool may_submit = true;
      if (now() >= next_look) {
        const Time began = now();
        const std::size_t live = sweep_.tally().live;
        failure = try_through_outage([&] { look(); });
        may_submit = !failure;
        if (!failure) {
          failure = try_through_outage([&] { measure(); });
          // Without logs, a hopeless trial would run to its end.
          may_submit = !failure || !options_.limits.halving;
        }
        pause = sweep_.tally().live < live ? shortest : std::min(pause * 5 / 4, longest);
        next_look = now() + std::max(pause, now() - began);
      }
      enforce_limits();  // even in an outage, since that may be the log service's alone
      has_sent = may_submit && !reason_to_stop_ && submit_some();
      if (failure) {
        throw Error(*failure);
      }
      events_.looked(sweep_);
      if (is_finished()) {
        return reason_to_stop_;
      }
      outage.end();
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::Unavailable || !outage.bear(error)) {
        throw;
      }
      next_look = now() + Seconds(1);
      has_sent = false;
    }
    // In short naps, to notice a request to cancel.
    while (!has_sent && now() < next_look) {
      pause_for(std::min(next_look - now(), Duration(200)));
      if (!reason_to_stop_ && journal_.is_cancel_requested()) {
        break;
      }
    }
  }
}

void Controller::look() {
  tracker_.settle_doubts();
  if (!options_.detaches) {
    tracker_.poll();
  }
}

void Controller::measure() {
  if (!options_.detaches) {
    tracker_.measure(options_.limits.halving ||
                     (options_.shows_live_metric && sweep_.tally().live <= max_followed_for_show));
  }
}

void Controller::enforce_limits() {
  const Limits& limits = options_.limits;
  const Tally tally = sweep_.tally();
  const Tally wanted = sweep_.tally_of_wanted();
  if (!reason_to_stop_ && tally.pending + tally.live > 0) {
    if (journal_.is_cancel_requested()) {
      reason_to_stop_ = "it was cancelled";
    } else if (limits.fails_fast && wanted.failed + wanted.killed > 0) {
      reason_to_stop_ = "a trial did not succeed, and the sweep is to fail fast";
    } else if (limits.max_gpu_hours && tally.gpu_hours >= *limits.max_gpu_hours) {
      reason_to_stop_ =
          fmt::format("it has used its budget of {}", count_of(*limits.max_gpu_hours, "GPU hour"));
    }
  }
  for (Trial* const trial :
       limits.halving ? hopeless_trials(sweep_, *limits.halving) : std::vector<Trial*>()) {
    trial->attempt.is_stopped_early = true;
    journal_.write(*trial);
  }
  journal_.flush();
  std::vector<Trial*> to_stop = sweep_.in_phase(Phase::Live);
  std::erase_if(to_stop, [&](const Trial* trial) {
    return !reason_to_stop_ && !trial->attempt.is_stopped_early;
  });
  tracker_.cancel(to_stop);
}

bool Controller::submit_some() {
  std::vector<Trial*> trials = sweep_.in_phase(Phase::Pending);
  const std::optional<std::size_t> cap = options_.limits.max_live;
  const bool is_one_batch = options_.detaches && backend_.abilities().caps_batches;
  if (!is_one_batch) {
    const std::size_t room = cap ? *cap - std::min(*cap, sweep_.tally().live) : largest_batch;
    trials.resize(std::min({trials.size(), room, largest_batch}));
  }
  if (trials.empty()) {
    return false;
  }
  std::vector<Plan> plans;
  std::ranges::transform(trials, std::back_inserter(plans),
                         [&](const Trial* trial) { return tasks_.plan(*trial); });
  throw_if_interrupted();
  for (Trial* const trial : trials) {
    trial->attempt.phase = Phase::Sending;
    trial->attempt.sent_at = now();
    journal_.write(*trial);
  }
  journal_.flush();

  const std::vector<SendOutcome> outcomes =
      is_one_batch ? backend_.jobs().send_batch(plans, cap) : backend_.jobs().send_all(plans);
  std::optional<Error> failure;
  for (std::size_t i = 0; i < trials.size(); ++i) {
    Trial& trial = *trials[i];
    trial.attempt.sent_at = now();
    if (const auto* const created = std::get_if<Created>(&outcomes[i])) {
      tracker_.note_created(trial, created->id);
    } else if (const auto* const refused = std::get_if<Refused>(&outcomes[i])) {
      tracker_.note_refused(trial, refused->error);
      failure = refused->error.kind() == ErrorKind::Configuration ? refused->error : failure;
    } else if (const auto* const unsent = std::get_if<NotSent>(&outcomes[i])) {
      trial.attempt.phase = Phase::Pending;
      journal_.write(trial);
      failure = unsent->error;
    } else {
      journal_.write(trial);
      if (++unclear_sends_[trial.name] == max_unclear_sends) {
        failure = Error(
            ErrorKind::OutcomeUnknown,
            fmt::format("trial {} was sent {} times, and no reply was clear\n  {}", trial.name,
                        max_unclear_sends, std::get<MaybeCreated>(outcomes[i]).error.what()));
      }
    }
  }
  journal_.flush();
  throw_if_interrupted();
  if (failure) {
    throw Error(*failure);
  }
  return true;
}

bool Controller::is_finished() {
  const bool has_more = !reason_to_stop_ && !sweep_.in_phase(Phase::Pending).empty();
  if (has_more ||
      (options_.detaches ? !sweep_.in_phase(Phase::Sending).empty() : tracker_.is_waiting())) {
    return false;
  }
  if (tracker_.has_given_up_a_create()) {
    tracker_.reconcile(true);  // it may have been slow to show, and not lost
  }
  return options_.detaches || !tracker_.is_waiting();
}

std::size_t cancel_sweep(Sweep& sweep, Tracker& tracker) {
  const std::size_t earlier = tracker.count_cancelled();
  try {
    tracker.cancel(sweep.in_phase(Phase::Live));
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::Configuration) {
      throw;  // after any other failure, the stop is tried again below
    }
  }
  // Only then is the back end asked for the tasks that the journal lacks.
  tracker.reconcile(true);
  while (true) {
    tracker.settle_doubts();
    tracker.poll();
    tracker.cancel(sweep.in_phase(Phase::Live));
    if (sweep.in_phase(Phase::Sending).empty()) {
      return tracker.count_cancelled() - earlier;
    }
    pause_for(Seconds(1));
  }
}

}  // namespace ml_task::sweep
