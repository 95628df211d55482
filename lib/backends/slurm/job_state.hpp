#pragma once

#include <optional>
#include <string>
#include <vector>

#include "backend/job.hpp"
#include "backends/slurm/task_folder.hpp"

// Works out a job's state from what squeue, sacct and the task's folder say.

namespace ml_task::slurm {

/// Both ask only for fields that Slurm has had since 20.11. The name is free text, so it is last.
inline constexpr const char* ask_squeue =
    "SLURM_TIME_FORMAT=%s squeue -h -a -r -t all -o '%i|%T|%r|%V|%S|%e|%u|%P|%D|%C|%m|%b|%j'";
inline constexpr const char* ask_sacct =
    "SLURM_TIME_FORMAT=%s sacct -nP -X -o "
    "JobID,State,ExitCode,Submit,Start,End,User,Partition,NNodes,AllocCPUS,ReqMem,ReqTRES,JobName";

/// One job, one element of an array, or one component of a heterogeneous job.
struct Row {
  std::string id;
  std::string state;
  std::string reason;  ///< from sacct, the exit code
  std::optional<Time> submitted;
  std::optional<Time> started;
  std::optional<Time> ended;
  std::string user;
  std::string partition;
  Role role;
  std::string name;

  /// Returns `12` for `12_3` and for `12+0`.
  [[nodiscard]] std::string whole_job() const { return id.substr(0, id.find_first_of("_+")); }
  [[nodiscard]] bool is_final() const;
};

/// Reads what `ask_squeue` or `ask_sacct` printed. It skips any line that has too few fields.
std::vector<Row> parse_rows(std::string_view printed);

/// Returns the job that the rows and the record describe. `record` may be null, or `rows` empty,
/// but not both. If Slurm knows a cause for the job's end, that beats the record.
Job job_of(const std::string& id, const Record* record, const std::vector<Row>& rows);

/// Returns the instances of a job that has started. `nodes` names their nodes, in order. `exits`
/// has a line "MILLISECONDS CODE NAME" for each instance that has ended by itself.
std::vector<Instance> instances_of(const Job& job, const Strings& nodes, const Strings& exits);

}  // namespace ml_task::slurm
