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

  /// Stops all but the first of the jobs, and returns that. A failure is only warned of.
  Job keep_earliest(const std::vector<Job>& jobs);
  /// Stops any copies of the job `id`, and returns the id of the one that is kept. After a resend,
  /// give `not_before`: it then waits for a listing that shows `id` and is from that time or later.
  std::string without_copies(const std::string& key_hash, const std::string& id,
                             std::optional<Time> not_before);

 private:
  std::string task_name_;
  Duration settle_;
  Backend& backend_;
  Events& events_;
  Time since_ = now();
  bool checks_creators_ = false;
};

}  // namespace ml_task
