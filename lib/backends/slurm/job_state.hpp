#pragma once

#include <optional>
#include <string>
#include <vector>

#include "backend/job.hpp"
#include "backends/slurm/task_folder.hpp"

// From what squeue, sacct and a task's folder say, to a Job.

namespace ml_task::slurm {

/// The fields that every version from 20.11 has. Free text comes last.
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

  /// `12` for `12_3` and for `12+0`.
  [[nodiscard]] std::string whole_job() const { return id.substr(0, id.find_first_of("_+")); }
  [[nodiscard]] bool is_final() const;
};

std::vector<Row> parse_rows(std::string_view printed);

/// There must be a record or a row. Slurm's own word on how a job ended beats the record's.
Job job_of(const std::string& id, const Record* record, const std::vector<Row>& rows);

}  // namespace ml_task::slurm
