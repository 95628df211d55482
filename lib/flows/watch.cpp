#include "flows/watch.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "backend/server_clock.hpp"
#include "flows/log_follower.hpp"
#include "flows/log_reader.hpp"
#include "flows/outage.hpp"
#include "flows/retry_chain.hpp"
#include "util/clock.hpp"
#include "util/interrupt.hpp"

namespace ml_task {
namespace {

constexpr Duration longest_log_poll{2000};
constexpr Duration longest_poll{5000};
constexpr std::chrono::seconds newness{60};

/// A state that we do not know counts as waiting, unless the job has a time of launch.
bool has_started(const Progress& progress) {
  return progress.status == Status::Unknown ? progress.launched.has_value()
                                            : progress.status >= Status::Running;
}

struct Watched {
  Job job;
  std::string reported_status;
  Instant seen_since = steady_now();
  std::optional<LogFollower> follower;
  bool is_log_done = false;
  bool awaits_retry = false;
  bool is_done = false;
};

class Watcher {
 public:
  Watcher(const Strings& ids, const WatchOptions& options, Backend& backend, Events& events)
      : options_(options),
        backend_(backend),
        events_(events),
        tasks_(ids.size()),
        has_made_contact_(options.are_new || options.timeout) {
    for (std::size_t i = 0; i < ids.size(); ++i) {
      tasks_[i].job.id = ids[i];
    }
  }

  std::vector<Job> run() {
    try {
      const TimeLimit limit(options_.timeout
                                ? std::optional(*options_.timeout - options_.already_waited)
                                : std::nullopt);
      poll_until_done();
    } catch (const TimeIsUp&) {
      if (!finish_without_logs()) {
        throw Error(ErrorKind::TimedOut,
                    fmt::format("the wait timed out after {}", format_duration(*options_.timeout)));
      }
    }
    std::vector<Job> ended;
    std::ranges::transform(tasks_, std::back_inserter(ended), &Watched::job);
    if (partial_log_) {
      throw EndedWithPartialLog(*partial_log_, std::move(ended));
    }
    return ended;
  }

  [[nodiscard]] std::vector<Job> unfinished() const {
    std::vector<Job> jobs;
    for (const Watched& task : tasks_) {
      if (!task.is_done) {
        jobs.push_back(task.job);
      }
    }
    return jobs;
  }

 private:
  void poll_until_done() {
    const Duration shortest_poll = backend_.abilities().min_poll_interval;
    for (Duration pause = shortest_poll; true; pause_for(pause)) {
      has_news_ = false;
      try {
        step();
        outage_.end();
      } catch (const Error& error) {
        ride_out(error);
      }
      if (std::ranges::all_of(tasks_, &Watched::is_done)) {
        break;
      }
      const Duration longest =
          options_.log || options_.queue_timeout ? longest_log_poll : longest_poll;
      pause = has_news_ ? shortest_poll : std::min(pause * 5 / 4, longest);
    }
  }

  /// Whether every task is over after all, because the time ran out while only logs were awaited.
  bool finish_without_logs() {
    const auto awaits_only_its_log = [](const Watched& task) {
      return task.job.progress.has_ended() && task.follower && !task.is_log_done;
    };
    try {
      const TimeLimit limit(std::chrono::seconds(10));
      for (Watched& task : tasks_) {
        if (awaits_only_its_log(task)) {
          events_.warning(
              "the time ran out before the whole log was in, so its last lines may be missing");
          task.is_log_done = true;
          handle_end(task);
        }
      }
    } catch (const TimeIsUp&) {
      return false;
    }
    return std::ranges::all_of(tasks_, &Watched::is_done);
  }

  void step() {
    Strings ids;
    std::vector<Watched*> open;
    for (Watched& task : tasks_) {
      if (!task.is_done) {
        ids.push_back(task.job.id);
        open.push_back(&task);
      }
    }
    std::vector<JobOrError> answers = backend_.jobs().status_of_each(ids);
    // A mistyped id, or refused keys, matters more than a request that may work next time.
    std::optional<Error> failure;
    std::vector<Watched*> seen;
    for (std::size_t i = 0; i < open.size(); ++i) {
      if (Job* const job = std::get_if<Job>(&answers[i])) {
        open[i]->job = std::move(*job);
        seen.push_back(open[i]);
        has_made_contact_ = true;
      } else if (!failure || failure->kind() == ErrorKind::Unavailable) {
        failure = std::get<Error>(answers[i]);
      }
    }
    for (Watched* const task : seen) {
      handle_status(*task);
    }
    if (failure) {
      throw Error(*failure);
    }
  }

  void handle_status(Watched& task) {
    if (options_.log && !task.follower) {
      task.follower.emplace(task.job, options_.log->instances_of(task.job), options_.log->query,
                            backend_.logs(), events_);
    }
    if (task.job.progress.has_ended()) {
      handle_end(task);
    } else {
      handle_progress(task);
    }
  }

  void report_status(Watched& task) {
    if (std::exchange(task.reported_status, task.job.progress.status_word()) !=
        task.job.progress.status_word()) {
      events_.status_changed(task.job);
      has_news_ = true;
    }
  }

  void handle_progress(Watched& task) {
    report_status(task);
    if (options_.queue_timeout && !has_started(task.job.progress) &&
        steady_now() - task.seen_since >= *options_.queue_timeout) {
      throw Error(ErrorKind::TimedOut, fmt::format("task {} has not started within {}", task.job.id,
                                                   format_duration(*options_.queue_timeout)));
    }
    task.is_done = options_.ends_when_running && task.job.progress.status == Status::Running;
    has_news_ = (task.follower && task.follower->catch_up()) || has_news_;
  }

  void handle_end(Watched& task) {
    if (task.follower && !task.is_log_done) {
      try {
        task.follower->finish(task.job);
      } catch (const PartialLog& partial) {
        partial_log_ = Error(partial.kind(), partial.what(), partial.hint());
      }
      task.is_log_done = true;
    }
    report_status(task);
    if (!options_.follows_retries || is_plainly_last(task.job)) {
      task.is_done = true;
      return;
    }
    // In this order, a retry that starts between the two questions is not missed.
    Jobs& jobs = backend_.jobs();
    const std::optional<Time> retry = jobs.expected_retry(task.job.id);
    if (retry) {
      if (!std::exchange(task.awaits_retry, true)) {
        events_.note(fmt::format("waiting for its retry, due in {}",
                                 format_duration(std::max(*retry - server_now(), Duration()))));
      }
    } else if (std::optional<Job> next = successor_of(jobs.status({task.job.id}).front(), jobs)) {
      events_.note(fmt::format("task {} carries on as {}", task.job.id, next->id));
      task.follower.reset();
      task.job = std::move(*next);
      task.reported_status.clear();
      task.seen_since = steady_now();
      task.is_log_done = task.awaits_retry = false;
      has_news_ = true;
    } else {
      task.is_done = true;
    }
  }

  /// Throws the error on, unless waiting may cure it.
  void ride_out(const Error& error) {
    const bool is_passing = error.kind() == ErrorKind::Unavailable ||
                            (error.kind() == ErrorKind::NotFound && options_.are_new &&
                             steady_now() - started_ < newness);
    if (!is_passing || !has_made_contact_ || !outage_.bear(error)) {
      throw;
    }
  }

  const WatchOptions& options_;
  Backend& backend_;
  Events& events_;
  std::vector<Watched> tasks_;
  Instant started_ = steady_now();
  Outage outage_{events_};
  std::optional<Error> partial_log_;
  bool has_made_contact_;
  bool has_news_ = false;
};

}  // namespace

std::vector<InstanceName> LogWish::instances_of(const Job& job) const {
  return all_instances ? ml_task::all_instances(job) : std::vector{choose_instance(job, instance)};
}

std::vector<Job> watch(const Strings& ids, const WatchOptions& options, Backend& backend,
                       Events& events) {
  Watcher watcher(ids, options, backend, events);
  try {
    return watcher.run();
  } catch (const std::exception&) {
    if (options.on_early_end) {
      options.on_early_end(watcher.unfinished());
    }
    throw;
  }
}

Autopsy examine_failure(const Job& job, Backend& backend) {
  constexpr std::size_t max_lines = 20;
  Autopsy autopsy{.lines_from = choose_instance(job, "")};
  try {
    autopsy.instance = first_to_fail(backend.jobs().instances(job.id));
    autopsy.lines_from = autopsy.instance ? autopsy.instance->name : autopsy.lines_from;
    pause_for(time_until_log_is_whole(job.progress, backend.logs().lag()));
    autopsy.last_lines = backend.logs()
                             .open(job, {.instance = autopsy.lines_from, .newest = max_lines})
                             ->read()
                             .lines;
  } catch (const PartialLog& partial) {
    autopsy.last_lines = partial.lines();
    autopsy.is_log_partial = true;
  } catch (const Error&) {
    return autopsy;
  }
  return autopsy;
}

}  // namespace ml_task
