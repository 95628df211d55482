#pragma once

#include <map>
#include <string>
#include <vector>

#include "backends/slurm/job_state.hpp"
#include "backends/slurm/login_node.hpp"

namespace ml_task::slurm {

/// Reads jobs from their folders, then squeue, then sacct. Calls throw Error.
class JobReader {
 public:
  struct Reading {
    Job job;
    std::optional<Record> record;  ///< nothing for a job that ml_task did not submit from here
    std::optional<Folders::Unreadable> unreadable;  ///< why there is no record, if it did
  };

  explicit JobReader(LoginNode& login) : login_(login) {}

  /// In the order of `ids`. While the jobs' folders have no news, Slurm is asked only now and then.
  std::vector<Reading> read(const Strings& ids);
  /// The records of the folders `jobs/ID` that the bash in `selection` prints. The user's own that
  /// cannot be read are always among them; if Slurm has forgotten one, its status is Unknown.
  std::vector<Reading> read_selected(const std::string& selection,
                                     const std::function<bool(const Record&)>& is_wanted);
  /// Everybody's jobs in a partition that have not ended.
  std::vector<Job> occupants(const std::string& partition);
  void forget_answers() { asked_at_ = {}; }

 private:
  using RowsById = std::map<std::string, std::vector<Row>>;

  RowsById ask_slurm(const Strings& ids, const std::map<std::string, Record>& records);
  std::vector<Row> ask_accounting(const Strings& ids);

  LoginNode& login_;
  bool has_accounting_ = true;
  Time asked_at_;
  std::string asked_about_;  ///< the ids, and what their folders held
  RowsById answer_;
};

}  // namespace ml_task::slurm
