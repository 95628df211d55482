#pragma once

#include <algorithm>
#include <functional>
#include <string>
#include <vector>

#include "backend/backend.hpp"
#include "flows/events.hpp"

// Finds the jobs of one submit by their key, and stops any copies among them.

namespace ml_task {

class TaskSearch {
 public:
  /// `settle` is the longest that listings are taken to lag.
  TaskSearch(std::string task_name, Duration settle, Backend& backend, Events& events)
      : task_name_(std::move(task_name)), settle_(settle), backend_(backend), events_(events) {}

  /// Makes searches cover the jobs that were created since then. At first they cover only new ones.
  void reach_back_to(Time time) { since_ = std::min(since_, time); }
  /// Whether to leave out colleagues' jobs. That costs a request, which a random key does not need.
  void check_creators(bool checks) { checks_creators_ = checks; }

  /// The jobs of the task's name that have any key, earliest first.
  std::vector<Job> look();
  /// Those of them that are ours, have that key, and were not stopped for being copies.
  std::vector<Job> with_key(std::vector<Job> jobs, const std::string& key_hash);
  std::vector<Job> own(std::vector<Job> jobs);
  /// Looks until a job with that key is listed. None means that a listing which was made the settle
  /// time after `sent_at` lacked it. It rides out an outage until then.
  std::vector<Job> await(const std::string& key_hash, Time sent_at);

  /// Stops all but the first of the jobs, and returns that. A failure is only warned of.
  Job keep_earliest(const std::vector<Job>& jobs);
  /// Stops any copies of the job `id` that are listed now, and returns the id of the one that is
  /// kept. A failure is only warned of.
  std::string without_copies(const std::string& key_hash, const std::string& id);
  /// The same, but first it waits for a listing that shows `id` and is made after `not_before`.
  std::string without_copies_once_listed(const std::string& key_hash, const std::string& id,
                                         Time not_before);

 private:
  /// Takes the first listing that `is_enough`, which is told whether it shows `id`.
  std::string stop_copies(const std::string& key_hash, const std::string& id,
                          const std::function<bool(bool is_listed, Time asked_at)>& is_enough);

  std::string task_name_;
  Duration settle_;
  Backend& backend_;
  Events& events_;
  Time since_ = now();
  bool checks_creators_ = false;
};

}  // namespace ml_task
