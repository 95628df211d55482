#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "backend/backend.hpp"
#include "flows/events.hpp"

// Finds the jobs of one submit by their key, and stops any copies among them.

namespace ml_task {

class TaskSearch {
 public:
  /// `settle` is the longest that a new job may take to show in a listing.
  TaskSearch(std::string task_name, Duration settle, Backend& backend, Events& events)
      : task_name_(std::move(task_name)), settle_(settle), backend_(backend), events_(events) {}

  /// Makes searches cover the jobs that were created since then. At first they cover only new ones.
  void reach_back_to(Time time) { since_ = std::min(since_, time); }
  /// Sets whether colleagues' jobs are left out. That costs a request, which a random key does not
  /// need.
  void set_only_ours(bool only_ours) { only_ours_ = only_ours; }

  /// Lists the jobs that have the task's name and any key, earliest first.
  std::vector<Job> look();
  /// Returns those of the jobs that are ours, have that key, and were not stopped for being copies.
  std::vector<Job> with_key(std::vector<Job> jobs, const std::string& key_hash);
  /// Returns false only if colleagues' jobs are left out, and the job is a colleague's.
  bool is_ours(const Job& job);
  /// Lists until a job with that key shows. It returns none if none shows within the settle time
  /// after `sent_at`. Until then it tolerates an outage.
  std::vector<Job> await(const std::string& key_hash, Time sent_at);

  /// Stops all but the first of the jobs, and returns the first. A failure only draws a warning.
  Job keep_earliest(const std::vector<Job>& jobs);
  /// Stops any copies of the job `id` that are listed now, and returns the id of the one that is
  /// kept. A failure only draws a warning.
  std::string without_copies(const std::string& key_hash, const std::string& id);
  /// Does the same, but first waits for a listing that shows `id` and is made after `not_before`.
  std::string without_copies_once_listed(const std::string& key_hash, const std::string& id,
                                         Time not_before);

 private:
  /// Does as without_copies_once_listed() or, with no time, as without_copies().
  std::string stop_copies(const std::string& key_hash, const std::string& id,
                          std::optional<Time> not_before);

  std::string task_name_;
  Duration settle_;
  Backend& backend_;
  Events& events_;
  Time since_ = now();
  bool only_ours_ = false;
};

}  // namespace ml_task
