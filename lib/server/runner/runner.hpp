#pragma once

#include <memory>
#include <vector>

#include "server/scheduler/job_record.hpp"

namespace ml_task::server {

class StateDirectory;

/// Runs jobs' instances. All that it knows of a job is in the record or on disk, and each call may
/// be repeated, so a server can carry on where a killed one stopped.
class Runner {
 public:
  virtual ~Runner() = default;

  /// Throws ApiError if the job could not be run.
  virtual void check(const JobSpec& spec) = 0;
  /// Gives the instances of a job that has just got its quota their ports.
  virtual void place(JobRecord& job) = 0;
  /// False if the job is not ready yet.
  virtual bool start(const JobRecord& job) = 0;
  /// Adds an instance's new lines to `rows`, and notes its exit. Once the job has a verdict, it
  /// also stops the instance.
  virtual void poll(const JobRecord& job, InstanceRecord& instance, std::vector<LogRow>& rows) = 0;
  /// Clears away what only a running job needs.
  virtual void finish(const JobRecord& job) = 0;
};

/// Runs no commands: jobs go as the scenario's outcomes say.
std::unique_ptr<Runner> make_simulator(const Scenario& scenario);
/// Runs each instance as a real process, under a supervisor.
std::unique_ptr<Runner> make_executor(const StateDirectory& directory);

}  // namespace ml_task::server
