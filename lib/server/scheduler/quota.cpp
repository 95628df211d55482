// The scheduler's rules for which waiting jobs and workloads get a queue's quota.

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "server/scheduler/scheduler.hpp"

namespace ml_task::server {
namespace {

/// Returns whether the job would start if the queue were empty.
bool could_ever_start(const JobSpec& spec, const Queue& queue) {
  if (queue.state != "Running") {
    return false;
  }
  const bool has_named_flavor = !std::ranges::all_of(spec.roles, &RoleSpec::is_flexible);
  if (queue.stalls_flavors && has_named_flavor) {
    return false;
  }
  return spec.preemptible || queue.quota_allows(spec.demand());
}

bool uses_quota_of(const Queue& queue, const JobRecord& job) {
  return job.holds_quota() && !job.spec->preemptible && job.spec->queue_id == queue.id;
}

/// A place in the line, in which jobs, dev boxes and services wait together. It has one of the two.
struct Waiter {
  JobRecord* job = nullptr;
  WorkloadRecord* workload = nullptr;

  /// Retries come first and preemptible jobs last. Then the priority counts, and then the age.
  [[nodiscard]] std::tuple<bool, bool, std::int64_t, Time> turn() const {
    if (job == nullptr) {
      return {false, true, -default_priority, workload->created};
    }
    return {job->spec->preemptible, job->earlier_tries == 0, -job->spec->priority, job->created};
  }
};

std::vector<Waiter> waiting_in_order(std::list<JobRecord>& jobs,
                                     std::vector<WorkloadRecord>& workloads) {
  std::vector<Waiter> waiting;
  for (WorkloadRecord& workload : workloads) {
    if (workload.phase == WorkloadRecord::Phase::Waiting) {
      waiting.push_back({.workload = &workload});
    }
  }
  for (JobRecord& job : jobs) {
    if (job.state == State::Queueing) {
      waiting.push_back({.job = &job});
    }
  }
  std::ranges::stable_sort(waiting, {}, &Waiter::turn);
  return waiting;
}

}  // namespace

Totals Scheduler::allocated(const Queue& queue) const {
  Totals totals = queue.used;
  for (const JobRecord& job : live_) {
    if (uses_quota_of(queue, job)) {
      totals += job.spec->demand();
    }
  }
  for (const WorkloadRecord& workload : workloads_) {
    if (workload.phase == WorkloadRecord::Phase::Running && workload.queue_id == queue.id) {
      totals += workload.demand;
    }
  }
  return totals;
}

double Scheduler::idle_machines(const Queue& queue, const std::string& gpu_type) const {
  const double quota = queue.quota.value_or(Totals()).gpus_of(gpu_type);
  const double free_gpus = quota - allocated(queue).gpus_of(gpu_type);
  double idle = std::floor(free_gpus / gpus_per_machine);
  // The scenario may say that the free GPUs are scattered, which leaves fewer whole machines.
  if (queue.idle_machines.contains(gpu_type)) {
    double unused = queue.idle_machines.at(gpu_type);
    for (const JobRecord& job : live_) {
      if (uses_quota_of(queue, job)) {
        unused -= job.spec->whole_machines(gpu_type);
      }
    }
    idle = std::min(idle, unused);
  }
  return std::max(idle, 0.0);
}

bool Scheduler::quota_has_room(const Queue& queue, const Totals& demand) const {
  Totals needed = allocated(queue);
  needed += demand;
  return queue.quota_allows(needed);
}

bool Scheduler::has_machines_for(const Queue& queue, const JobSpec& spec) const {
  for (const auto& [gpu_type, count] : queue.idle_machines) {
    if (spec.whole_machines(gpu_type) > idle_machines(queue, gpu_type)) {
      return false;
    }
  }
  return true;
}

bool Scheduler::has_room_for(const Queue& queue, const JobSpec& spec) const {
  if (queue.personal_quota) {
    Totals own = spec.demand();
    for (const JobRecord& job : live_) {
      if (uses_quota_of(queue, job) && job.spec->creator == spec.creator) {
        own += job.spec->demand();
      }
    }
    if (!own.fits_in(*queue.personal_quota)) {
      return false;
    }
  }
  return !queue.quota || (quota_has_room(queue, spec.demand()) && has_machines_for(queue, spec));
}

void Scheduler::start_if_room(WorkloadRecord& workload) {
  const Queue* const queue = scenario_.find_queue(workload.queue_id);
  if (queue == nullptr || quota_has_room(*queue, workload.demand)) {
    workload.phase = WorkloadRecord::Phase::Running;
    store_.save(workload);
  }
}

/// Whatever fits passes what does not. Only a job with a reservation holds others back, and only
/// those of lower priority. A job that could never start holds nobody back.
void Scheduler::admit_waiting() {
  std::map<std::string, std::int64_t> reserved_priority;  // by queue
  for (const auto& [job, workload] : waiting_in_order(live_, workloads_)) {
    if (workload != nullptr) {
      if (default_priority >= reserved_priority[workload->queue_id]) {
        start_if_room(*workload);
      }
      continue;
    }
    const JobSpec& spec = *job->spec;
    const Queue* const queue = scenario_.find_queue(spec.queue_id);
    if (queue != nullptr && !could_ever_start(spec, *queue)) {
      continue;
    }
    std::int64_t& reserved = reserved_priority[spec.queue_id];
    const bool needs_quota = queue != nullptr && !spec.preemptible;
    if (!needs_quota || (spec.priority >= reserved && has_room_for(*queue, spec))) {
      admit(*job);
    } else if (spec.has_reservation) {
      reserved = std::max(reserved, spec.priority);
    }
  }
}

}  // namespace ml_task::server
