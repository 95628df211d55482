#pragma once

#include <list>
#include <memory>
#include <string>

#include "server/runner/runner.hpp"
#include "server/scheduler/store.hpp"

namespace ml_task::server {

/// Moves each job through its states: it waits for quota, starts, ends, and is then held or
/// retried. A change is stored before it becomes visible, and one that fails is tried again at the
/// next tick.
class Scheduler {
 public:
  /// With `execute`, new jobs are real processes. Stored jobs stay simulated or real, as they were.
  Scheduler(const Scenario& scenario, Store& store, const StateDirectory& directory, bool execute);

  /// Throws ApiError if the job could not be run.
  void check(const JobSpec& spec);
  /// Returns the new job's id.
  std::string create(JobSpec spec);
  /// Ends the job, its holding or its pending retry.
  void stop(const std::string& id, const std::string& reason);
  /// Deletes a job, which must not be live.
  void remove(const std::string& id);
  /// Gives the job that spec, which may differ in its description, priority and deadline.
  void update(JobRecord job, JobSpec spec);

  [[nodiscard]] const std::vector<WorkloadRecord>& workloads() const { return workloads_; }
  /// Stores the workload. If it is waiting, it starts as soon as there is quota for it.
  void save_workload(const WorkloadRecord& workload);
  void remove_workload(const std::string& id);

  /// Moves every job on as far as it can go now. Throws the first failure, after trying them all.
  void tick();

  [[nodiscard]] bool has_live_jobs() const { return !live_.empty(); }
  /// Returns whether any job is waiting, running or about to be retried.
  [[nodiscard]] bool is_busy() const;
  /// Returns the part of the queue's quota that is in use. Preemptible jobs use none.
  [[nodiscard]] Totals allocated(const Queue& queue) const;
  /// Returns how many whole machines of that type a new job could get.
  [[nodiscard]] double idle_machines(const Queue& queue, const std::string& gpu_type) const;

 private:
  Runner& runner_of(const JobRecord& job) { return job.executes ? *executor_ : *simulator_; }
  [[nodiscard]] JobRecord new_job(std::shared_ptr<const JobSpec> spec) const;
  void commit(JobRecord& job, JobRecord changed, const std::vector<LogRow>& rows = {});
  void admit(JobRecord& job);
  void advance(JobRecord& job);
  void run_instances(JobRecord& job);
  void retry(JobRecord& job);

  // These, allocated() and idle_machines() are in quota.cpp.
  void admit_waiting();
  void start_if_room(WorkloadRecord& workload);
  [[nodiscard]] bool has_room_for(const Queue& queue, const JobSpec& spec) const;
  [[nodiscard]] bool quota_has_room(const Queue& queue, const Totals& demand) const;
  [[nodiscard]] bool has_machines_for(const Queue& queue, const JobSpec& spec) const;

  const Scenario& scenario_;
  Store& store_;
  const StateDirectory& directory_;
  bool execute_;
  std::unique_ptr<Runner> simulator_;
  std::unique_ptr<Runner> executor_;
  std::vector<WorkloadRecord> workloads_;
  std::list<JobRecord> live_;  ///< in the order of creation
};

}  // namespace ml_task::server
