#include "flows/task_search.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "util/interrupt.hpp"

namespace ml_task {

std::vector<Job> TaskSearch::await(const std::string& key_hash, Time sent_at) {
  const Time settled = std::min(sent_at, now()) + settle_;
  for (Duration pause{50};; pause = std::min<Duration>(pause * 2, std::chrono::seconds(2))) {
    const Time asked_at = now();
    try {
      if (std::vector<Job> found = with_key(look(), key_hash);
          !found.empty() || asked_at >= settled) {
        return found;
      }
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::Unavailable || asked_at >= settled) {
        throw;
      }
    }
    pause_for(std::min(pause, settled - now()));
  }
}

std::string TaskSearch::without_copies(const std::string& key_hash, const std::string& id) {
  return stop_copies(key_hash, id, [](bool /*is_listed*/, Time /*asked_at*/) { return true; });
}

std::string TaskSearch::without_copies_once_listed(const std::string& key_hash,
                                                   const std::string& id, Time not_before) {
  return stop_copies(key_hash, id, [&](bool is_listed, Time asked_at) {
    return is_listed && asked_at >= not_before;
  });
}

std::string TaskSearch::stop_copies(
    const std::string& key_hash, const std::string& id,
    const std::function<bool(bool is_listed, Time asked_at)>& is_enough) {
  constexpr int max_settle_times = 20;
  const Time give_up_at =
      now() + std::max<Duration>(settle_ * max_settle_times, std::chrono::minutes(1));
  try {
    for (Duration pause{50};; pause = std::min<Duration>(pause * 2, std::chrono::seconds(2))) {
      const Time asked_at = now();
      std::vector<Job> found = with_key(look(), key_hash);
      const bool is_listed = std::ranges::count(found, id, &Job::id) > 0;
      if (is_enough(is_listed, asked_at) || asked_at > give_up_at) {
        if (!is_listed) {
          found.push_back({.id = id});
        }
        return keep_earliest(found).id;
      }
      pause_for(pause);
    }
  } catch (const Error& error) {
    events_.warning(fmt::format("the task exists, but copies of it could not be looked for\n  {}",
                                error.what()));
  } catch (const Interrupted&) {
    events_.warning("the task exists, but the search for copies of it was interrupted");
  }
  return id;
}

Job TaskSearch::keep_earliest(const std::vector<Job>& jobs) {
  for (const Job& copy : jobs) {
    if (copy.id != jobs.front().id && !copy.progress.has_ended() &&
        copy.progress.status != Status::Killing) {
      try {
        backend_.jobs().stop_copy(copy.id, jobs.front().id);
        events_.warning(fmt::format("task {} is kept, and its copy {} has been stopped",
                                    jobs.front().id, copy.id));
      } catch (const Error& error) {
        events_.warning(
            fmt::format("task {0} is kept, and its copy could not be stopped: run `ml_task "
                        "cancel {1}`\n  {2}",
                        jobs.front().id, copy.id, error.what()));
      }
    }
  }
  return jobs.front();
}

std::vector<Job> TaskSearch::look() {
  return backend_.jobs().find(task_name_, since_);
}

std::vector<Job> TaskSearch::with_key(std::vector<Job> jobs, const std::string& key_hash) {
  std::erase_if(
      jobs, [&](const Job& job) { return job.key->key_hash != key_hash || !job.copy_of.empty(); });
  return own(std::move(jobs));
}

std::vector<Job> TaskSearch::own(std::vector<Job> jobs) {
  std::erase_if(jobs, [&](const Job& job) {
    return checks_creators_ && is_a_colleagues(job, backend_.account());
  });
  return jobs;
}

}  // namespace ml_task
