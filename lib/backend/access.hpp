#pragma once

#include <optional>
#include <string>
#include <vector>

#include "backend/job.hpp"
#include "util/process.hpp"

namespace ml_task {

/// A folder that a job's commands start in, and that is deleted with the job.
struct WorkFolder {
  std::string label;  ///< tells it from the job's others
  std::string path;   ///< need not exist
  Strings own_files;  ///< patterns for the paths in it that are the back end's, and no output
};

/// Where a job's files are. The paths are all absolute, or all relative.
struct OutputPlaces {
  std::string output;  ///< its ML_TASK_OUTPUT_DIR
  std::string kept;    ///< where that folder is once the job has been deleted
  std::vector<WorkFolder> work;
};

/// Reaches the machines that jobs run on. A Program that it gives is one which, started here, runs
/// a bash script there with its own standard streams. A login banner may come before the output.
class Access {
 public:
  virtual ~Access() = default;

  /// On the machine of an instance that is running, and outside any container.
  virtual Program beside(const Job& job, const InstanceName& instance,
                         const std::string& script) = 0;
  /// Where the paths of output_places() lead to jobs' files.
  virtual Program at_files(const std::string& script) = 0;

  virtual OutputPlaces output_places(const Job& job) = 0;
  /// Returns the folder that a batch script starts in if its task has no code.
  virtual std::string start_folder() = 0;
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
