#pragma once

#include <optional>

#include "sbatch/directives.hpp"
#include "task/task.hpp"

namespace ml_task::sbatch {

/// What one component of a batch script asks for.
struct Request {
  std::int64_t nodes = 1;
  std::int64_t tasks = 1;
  std::int64_t cpus_per_task = 1;
  ResourceSpec node;  ///< its family is the gres name of its cards
  bool has_memory = false;
  bool has_node_count = false;  ///< otherwise Slurm may spread its tasks over more

  [[nodiscard]] std::int64_t tasks_per_node() const { return (tasks + nodes - 1) / nodes; }
};

/// One for each component. A value that sbatch would refuse is an error. Where no memory is asked
/// for, it takes 1 GiB for each core.
std::vector<Request> read_requests(const Directives& directives, Diagnostics& diagnostics);
/// Nothing for no limit.
std::optional<Seconds> read_deadline(const Directives& directives, Diagnostics& diagnostics);

/// Whether the functions above read that directive.
bool is_about_resources(const Directive& directive);

}  // namespace ml_task::sbatch
