#pragma once

#include <optional>
#include <string>
#include <vector>

#include "backend/job.hpp"
#include "util/process.hpp"

// The parts of a back end that reach a job's machines and files, and measure what it used.

namespace ml_task {

/// A folder that a job's commands start in, and that is deleted with the job.
struct WorkFolder {
  std::string label;  ///< unique among the job's work folders
  std::string path;   ///< need not exist
  Strings own_files;  ///< patterns for the back end's own files in it, which are not output
};

/// Where a job's files are. The paths are all absolute, or all relative.
struct OutputPlaces {
  std::string output;  ///< its ML_TASK_OUTPUT_DIR
  std::string kept;    ///< where that folder is once the job has been deleted
  std::vector<WorkFolder> work;
};

/// Returns programs, such as ssh or srun, that run a bash script on another machine. The script
/// gets the program's standard streams. A login banner may come before its output.
class Access {
 public:
  virtual ~Access() = default;

  /// Runs the script on the machine of a running instance, outside any container.
  virtual Program on_node(const Job& job, const InstanceName& instance,
                          const std::string& script) = 0;
  /// Runs the script on a machine that can see the paths of output_places().
  virtual Program on_file_host(const std::string& script) = 0;

  virtual OutputPlaces output_places(const Job& job) = 0;
  /// Returns the folder that a batch script starts in if its task has no code.
  virtual std::string start_folder() = 0;
};

/// What one role of a job used. A member is empty if it was not sampled.
struct RoleUsage {
  std::string role;
  std::int64_t instances = 1;
  ResourceSpec held;  ///< by each instance
  Duration elapsed{};
  std::optional<double> cpu_seconds;      ///< of all instances together
  std::optional<double> peak_memory_gib;  ///< of the instance that took most
};

/// Returns what each role held and for how long, which is all that is known without samples.
std::vector<RoleUsage> unsampled(const Job& job);

class Usage {
 public:
  virtual ~Usage() = default;

  virtual std::vector<RoleUsage> consumption(const Job& job) = 0;
};

}  // namespace ml_task
