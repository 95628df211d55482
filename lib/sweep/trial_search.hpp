#pragma once

#include <set>
#include <string>
#include <vector>

#include "sweep/trial_jobs.hpp"

// Looks for all of a sweep's tasks, without reading through the whole of a crowded account. The
// platform can filter by a part of the name and by time, but not by creator or exact name.

namespace ml_task::sweep {

/// How far a search goes if many other tasks have names that contain the sweep's.
enum class Reach : std::uint8_t {
  Everything,
  /// It covers the names that start as the known trials' do, since the first of those was sent.
  LikeKnownTrials,
  /// The same, but it gives up if those are many too, provided that the journal has tasks to show.
  Glance,
};

struct FoundTrials {
  std::vector<TrialJob> jobs;    ///< as find_trial_jobs() gives them
  std::set<std::string> listed;  ///< the ids of every job that was seen, and of their last retries
  bool has_given_up = false;
};

FoundTrials search_for_trials(const Sweep& sweep, Reach reach, Backend& backend);

}  // namespace ml_task::sweep
