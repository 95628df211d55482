#include "sweep/tracker.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "backend/server_clock.hpp"
#include "flows/log_reader.hpp"
#include "flows/retry_chain.hpp"
#include "util/interrupt.hpp"
#include "util/json.hpp"

namespace ml_task::sweep {
namespace {

bool needs_measuring(const Sweep& sweep, const Trial& trial) {
  return sweep.metric() && trial.attempt.phase == Phase::Over && !trial.attempt.is_measured &&
         !trial.attempt.id.empty();
}

}  // namespace

Tracker::Tracker(Sweep& sweep, Journal& journal, Backend& backend, SweepEvents& events,
                 Duration settle)
    : sweep_(sweep),
      journal_(journal),
      backend_(backend),
      events_(events),
      settle_(settle),
      read_metric_(sweep.metric() ? make_metric_reader(*sweep.metric()) : nullptr) {}

std::vector<Tracker::Found> Tracker::find_tasks(JobFilter filter) {
  filter.name_part = sweep_.name() + '-';
  std::vector<Found> found;
  for (Job& job : backend_.jobs().list(filter)) {
    for (int attempt = 0;
         job.key && job.retry_of.empty() && job.copy_of.empty() && attempt < most_attempts;
         ++attempt) {
      if (job.key->key_hash == SubmitKey::hash_of(key_of(sweep_.name(), job.name, attempt))) {
        found.push_back({std::move(job), attempt});
        break;
      }
    }
  }
  std::erase_if(found,
                [&](const Found& one) { return is_a_colleagues(one.job, backend_.account()); });
  std::ranges::sort(found, {}, [](const Found& one) {
    return std::tie(one.attempt, one.job.created, one.job.id);
  });
  return found;
}

std::optional<Job> Tracker::reconcile(bool stops_copies) {
  std::optional<Job> newest;
  std::map<std::pair<std::string, int>, std::string> kept;
  for (const auto& [job, number] : find_tasks({})) {
    Trial& trial = sweep_.trial(job.name);
    Attempt& attempt = trial.attempt;
    const auto [first, is_first] = kept.try_emplace({job.name, number}, job.id);
    if (!is_first) {
      if (stops_copies && !job.progress.has_ended()) {
        backend_.jobs().cancel(job.id, first->second);
        events_.messages().warning(fmt::format("task {} is kept, and its copy {} has been stopped",
                                               first->second, job.id));
      }
      continue;
    }
    if (number > attempt.number) {
      trial.start_attempt(number);
    }
    if (number == attempt.number && (attempt.phase < Phase::Live || attempt.id.empty())) {
      attempt.id = job.id;
      attempt.phase = Phase::Live;
      attempt.progress = job.progress;
      journal_.write(trial);
    }
    if (trial.is_wanted && (!newest || job.created >= newest->created)) {
      newest = job;
    }
  }
  recover_parameters();
  journal_.flush();
  return newest;
}

void Tracker::recover_parameters() {
  constexpr std::size_t most_at_once = 256;
  std::vector<Trial*> trials = sweep_.in_phase(Phase::Live);
  std::erase_if(trials, [](const Trial* trial) { return !trial->parameters.empty(); });
  for (std::size_t first = 0; first < trials.size(); first += most_at_once) {
    Strings ids;
    for (std::size_t i = first; i < std::min(first + most_at_once, trials.size()); ++i) {
      ids.push_back(trials[i]->attempt.id);
    }
    for (const JobDetails& details : backend_.jobs().describe(ids)) {
      const auto variable =
          std::ranges::find(details.task.envs, parameters_variable, &EnvVar::name);
      const Json json =
          parse_json(variable == details.task.envs.end() ? "" : variable->value).value_or(Json());
      Trial& trial = sweep_.trial(details.job.name);
      for (const std::string& name : JsonView(json).keys()) {
        trial.parameters[name] = JsonView(json)[name].text();
      }
      for (const Role& role : details.job.roles) {
        trial.gpus +=
            role.spec() == nullptr ? 0 : static_cast<double>(role.spec()->gpus * role.replicas);
      }
      journal_.write(trial);
    }
  }
}

void Tracker::settle_doubts() {
  const std::vector<Trial*> doubtful = sweep_.in_phase(Phase::Sending);
  if (doubtful.empty()) {
    return;
  }
  std::set<std::string> keys;
  Time earliest = now();
  for (const Trial* const trial : doubtful) {
    keys.insert(SubmitKey::hash_of(key_of(sweep_.name(), trial->name, trial->attempt.number)));
    earliest = std::min(earliest, trial->attempt.sent_at);
  }
  const Time asked_at = now();
  for (const Found& found :
       find_tasks({.since = earliest - clock_error, .keep = [&](const Job& job) {
                     return job.key && keys.contains(job.key->key_hash);
                   }})) {
    if (Trial& trial = sweep_.trial(found.job.name); trial.attempt.phase == Phase::Sending) {
      note_created(trial, found.job.id);
    }
  }
  for (Trial* const trial : doubtful) {
    if (trial->attempt.phase == Phase::Sending &&
        asked_at >= std::max(trial->attempt.sent_at, started_) + settle_) {
      trial->attempt.phase = Phase::Pending;
      has_given_up_ = true;
      journal_.write(*trial);
    }
  }
  journal_.flush();
}

void Tracker::note_created(Trial& trial, const std::string& id) {
  trial.attempt.id = id;
  trial.attempt.phase = Phase::Live;
  trial.attempt.progress = {.status = Status::Queue};
  journal_.write(trial);
  events_.trial_changed(sweep_, trial);
}

void Tracker::note_refused(Trial& trial, const Error& error) {
  trial.attempt.phase = Phase::Over;
  trial.attempt.progress = {.status = Status::Failed, .reason = error.what()};
  journal_.write(trial);
  events_.trial_changed(sweep_, trial);
}

/// A task that has been deleted counts as killed.
std::vector<Job> Tracker::read_statuses(const std::vector<Trial*>& trials) {
  constexpr std::chrono::minutes newness{1};
  Strings ids;
  std::ranges::transform(trials, std::back_inserter(ids),
                         [](const Trial* trial) { return trial->attempt.id; });
  try {
    return backend_.jobs().status(ids);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::NotFound) {
      throw;
    }
  }
  if (trials.size() == 1) {
    const Attempt& attempt = trials.front()->attempt;
    Job job{.id = attempt.id, .progress = attempt.progress};
    if (!job.progress.has_ended() && (job.progress.launched || now() > attempt.sent_at + newness)) {
      job.progress = {.status = Status::Killed, .reason = "its task has been deleted"};
    }
    return {job};
  }
  const auto middle = trials.begin() + std::ssize(trials) / 2;
  std::vector<Job> jobs = read_statuses({trials.begin(), middle});
  std::ranges::move(read_statuses({middle, trials.end()}), std::back_inserter(jobs));
  return jobs;
}

void Tracker::poll() {
  const std::vector<Trial*> live = sweep_.in_phase(Phase::Live);
  const std::vector<Job> jobs = live.empty() ? std::vector<Job>() : read_statuses(live);
  for (std::size_t i = 0; i < live.size(); ++i) {
    take_status(*live[i], jobs[i]);
  }
  journal_.flush();
}

void Tracker::take_status(Trial& trial, const Job& job) {
  Attempt& attempt = trial.attempt;
  const bool has_ended = job.progress.has_ended();
  if (has_ended && !job.progress.has_succeeded() && !job.roles.empty()) {
    // In this order, a retry that starts between the two questions is not missed.
    Jobs& jobs = backend_.jobs();
    if (jobs.expected_retry(job.id)) {
      return;
    }
    if (const std::optional<Job> next = successor_of(jobs.status({job.id}).front(), jobs)) {
      attempt.progress = job.progress;
      trial.earlier_gpu_hours = trial.gpu_hours();
      attempt.curve = {};
      cursors_.erase(job.id);
      note_created(trial, next->id);
      return;
    }
  }
  if (sweep_.metric()) {
    jobs_[job.id] = job;
  }
  const bool is_news = has_ended || attempt.progress.status != job.progress.status;
  attempt.progress = job.progress;
  attempt.phase = has_ended ? Phase::Over : Phase::Live;
  if (is_news) {
    journal_.write(trial);
    if (!needs_measuring(sweep_, trial)) {
      events_.trial_changed(sweep_, trial);
    }
  }
}

/// Null if the task has been deleted.
std::unique_ptr<LogCursor> Tracker::open_log(const Trial& trial) {
  const Job& job = jobs_.at(trial.attempt.id);
  return job.roles.empty() ? nullptr
                           : backend_.logs().open(job, {.instance = choose_instance(job, "")});
}

void Tracker::read_log(LogCursor& cursor, Curve& curve) const {
  for (LogPage page; !page.drained;) {
    page = cursor.read();
    for (const LogLine& line : page.lines) {
      if (const std::optional<double> value = read_metric_(line.text)) {
        curve.add(*value);
      }
    }
  }
}

void Tracker::measure(bool includes_live) {
  std::vector<Trial*> unseen = sweep_.in_phase(Phase::Over);
  std::erase_if(unseen, [&](const Trial* trial) {
    return !needs_measuring(sweep_, *trial) || jobs_.contains(trial->attempt.id);
  });
  for (Job& job : unseen.empty() ? std::vector<Job>() : read_statuses(unseen)) {
    jobs_[job.id] = std::move(job);
  }
  for (Trial& trial : sweep_.trials()) {
    Attempt& attempt = trial.attempt;
    if (needs_measuring(sweep_, trial) &&
        now() >= attempt.progress.finished.value_or(Time()) + backend_.logs().lag()) {
      // From its start, since a line that came late would be out of order.
      Curve curve;
      if (const std::unique_ptr<LogCursor> cursor = open_log(trial)) {
        read_log(*cursor, curve);
      }
      attempt.curve = std::move(curve);
      attempt.is_measured = true;
      cursors_.erase(attempt.id);
      jobs_.erase(attempt.id);
      journal_.write(trial);
      events_.trial_changed(sweep_, trial);
    } else if (includes_live && jobs_.contains(attempt.id) && attempt.progress.launched &&
               !attempt.is_stopped_early) {
      std::unique_ptr<LogCursor>& cursor = cursors_[attempt.id];
      cursor = cursor ? std::move(cursor) : open_log(trial);
      if (cursor) {
        read_log(*cursor, attempt.curve);
      }
    }
  }
  journal_.flush();
}

bool Tracker::is_waiting() const {
  return std::ranges::any_of(sweep_.trials(), [&](const Trial& trial) {
    return trial.attempt.phase == Phase::Sending || trial.attempt.phase == Phase::Live ||
           needs_measuring(sweep_, trial);
  });
}

void Tracker::cancel(const Trial& trial) {
  if (!cancelled_.contains(trial.attempt.id)) {
    cancel_chain(trial.attempt.id, backend_.jobs(), events_.messages());
    cancelled_.insert(trial.attempt.id);
  }
}

}  // namespace ml_task::sweep
