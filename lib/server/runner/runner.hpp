#pragma once

#include <memory>
#include <vector>

#include "server/scheduler/job_record.hpp"

namespace ml_task::server {

class StateDirectory;

/// Runs the instances of jobs. It keeps no state in memory, and every call is safe to repeat, so a
/// new server can continue where a killed one stopped.
class Runner {
 public:
  virtual ~Runner() = default;

  /// Throws ApiError if the job could not be run.
  virtual void check(const JobSpec& spec) = 0;
  /// Assigns a port to each instance. It is called when the job gets its quota.
  virtual void place(JobRecord& job) = 0;
  /// Returns false if it is too early to start.
  virtual bool start(const JobRecord& job) = 0;
  /// Adds an instance's new lines to `rows`, and notes its exit. Once the job has a verdict, it
  /// also stops the instance.
  virtual void poll(const JobRecord& job, InstanceRecord& instance, std::vector<LogRow>& rows) = 0;
  /// Makes the instances that have started keep the deadline that the job has now.
  virtual void change_deadline(const JobRecord& job) = 0;
  /// Deletes the files that only a running job needs.
  virtual void finish(const JobRecord& job) = 0;
};

/// The simulator runs no commands. Jobs follow the scenario's outcomes.
std::unique_ptr<Runner> make_simulator(const Scenario& scenario);
/// The executor runs each instance as a real process, under a supervisor.
std::unique_ptr<Runner> make_executor(const StateDirectory& directory, Duration mount_lag);

}  // namespace ml_task::server
