#pragma once

#include <optional>
#include <string>
#include <vector>

#include "backend/job.hpp"
#include "util/process.hpp"

namespace ml_task {

/// Reaches the machines that jobs run on. Each call gives the program which, started here, runs a
/// bash script there with its own standard streams. A login banner may come before the output.
class Access {
 public:
  virtual ~Access() = default;

  /// On the machine of an instance that is running, and outside any container.
  virtual Program beside(const Job& job, const InstanceName& instance,
                         const std::string& script) = 0;
  /// In the job's ML_TASK_OUTPUT_DIR. The program fails if there is none.
  virtual Program in_output_folder(const Job& job, const std::string& script) = 0;
};

/// What one role of a job used. Nothing stands for what was not sampled.
struct Consumption {
  std::string role;
  std::int64_t instances = 1;
  ResourceSpec held;  ///< by each instance
  Duration elapsed{};
  std::optional<double> cpu_seconds;      ///< of all instances together
  std::optional<double> peak_memory_gib;  ///< of the instance that took most
};

/// What the job itself tells, for each role.
std::vector<Consumption> unsampled(const Job& job);

class Usage {
 public:
  virtual ~Usage() = default;

  virtual std::vector<Consumption> consumption(const Job& job) = 0;
};

}  // namespace ml_task
