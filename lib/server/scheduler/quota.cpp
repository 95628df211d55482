// The scheduler's rules for which waiting jobs and workloads get a queue's quota.

#include <algorithm>
#include <cmath>
#include <set>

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

/// Returns the queueing jobs by priority, and then in the order of their creation.
std::vector<JobRecord*> waiting_in_order(std::list<JobRecord>& jobs) {
  std::vector<JobRecord*> waiting;
  for (JobRecord& job : jobs) {
    if (job.state == State::Queueing) {
      waiting.push_back(&job);
    }
  }
  std::ranges::stable_sort(waiting, std::greater(),
                           [](const JobRecord* job) { return job->spec->priority; });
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

void Scheduler::start_waiting_workloads() {
  for (WorkloadRecord& workload : workloads_) {
    if (workload.phase != WorkloadRecord::Phase::Waiting) {
      continue;
    }
    const Queue* const queue = scenario_.find_queue(workload.queue_id);
    if (queue == nullptr || quota_has_room(*queue, workload.demand)) {
      workload.phase = WorkloadRecord::Phase::Running;
      store_.save(workload);
    }
  }
}

/// A job that does not fit blocks those behind it, so that small jobs cannot starve a large one.
/// A job that could never start blocks nobody.
void Scheduler::admit_waiting_jobs() {
  std::set<const Queue*> blocked;
  for (JobRecord* const job : waiting_in_order(live_)) {
    const JobSpec& spec = *job->spec;
    const Queue* const queue = scenario_.find_queue(spec.queue_id);
    if (queue != nullptr && !could_ever_start(spec, *queue)) {
      continue;
    }
    const bool needs_quota = queue != nullptr && queue->quota && !spec.preemptible;
    if (needs_quota) {
      const bool can_start = !blocked.contains(queue) && quota_has_room(*queue, spec.demand()) &&
                             has_machines_for(*queue, spec);
      if (!can_start) {
        blocked.insert(queue);
        continue;
      }
    }
    admit(*job);
  }
}

}  // namespace ml_task::server
