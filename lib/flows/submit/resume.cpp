#include "flows/submit/resume.hpp"

#include <fmt/core.h>

#include <set>

#include "flows/jobs/retry_chain.hpp"

namespace ml_task {
namespace {

/// Returns the ids of the unfinished tasks that have any of those names.
Strings unfinished_tasks(const std::set<std::string>& names, Jobs& jobs) {
  Strings ids;
  for (const std::string& name : names) {
    const JobFilter filter{.statuses = live_statuses(),
                           .name_part = name,
                           .keep = [&](const Job& job) { return job.name == name; }};
    for (const Job& job : jobs.list(filter)) {
      ids.push_back(job.id);
    }
    for (const Job& job : jobs_awaiting_retry(filter, jobs)) {
      ids.push_back(job.id);
    }
  }
  return ids;
}

Error run_is_busy(const std::string& id) {
  return {ErrorKind::Refused,
          fmt::format("task {} of this run has not ended, so nothing was submitted", id),
          "two tasks would write over each other's checkpoints; wait for it, or cancel it"};
}

}  // namespace

void require_run_is_idle(const JobDetails& earlier, const std::string& new_name, Jobs& jobs) {
  // A listing may lag, so this does not rely on one for the earlier task itself.
  if (!earlier.job.progress.has_ended()) {
    throw run_is_busy(earlier.job.id);
  }
  const Strings ids = unfinished_tasks({earlier.job.name, new_name}, jobs);
  if (ids.empty()) {
    return;
  }
  for (const JobDetails& other : jobs.describe(ids)) {
    if (run_of(other) == run_of(earlier)) {
      throw run_is_busy(other.job.id);
    }
  }
}

}  // namespace ml_task
