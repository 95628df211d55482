#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "backend/jobs.hpp"
#include "backends/volc/api.hpp"

// Reads jobs from the platform in as few requests as its two actions allow. GetJob takes one id,
// and ListJobs takes no ids and one state at a time.

namespace ml_task::volc {

/// Returns the result of a call whose only argument is a job's id. Throws Error if the call failed,
/// of the kind NotFound if the platform has no such job.
JsonView result_about(const std::string& id, const Reply& reply);

/// status_of_each() and list() do what the methods of Jobs with those names promise.
class JobReader {
 public:
  explicit JobReader(Api& api) : api_(api) {}

  std::vector<JobOrError> status_of_each(const Strings& ids);
  std::vector<Job> list(const JobFilter& filter);

  /// Hands each job's whole record to `take`, in the order of `ids`. Throws Error on any failure.
  void each_record(const Strings& ids, const std::function<void(JsonView)>& take);
  /// Returns the job in a record or a listing's item. Secrets that the platform quotes are masked.
  [[nodiscard]] Job job_in(JsonView wire) const;

 private:
  using Answers = std::map<std::string, JobOrError>;
  /// Takes a job, and returns whether it wants more.
  using Visitor = std::function<bool(Job)>;

  std::vector<Reply> get_records(const Strings& ids);
  /// Asks for each of the jobs that has no answer yet.
  void ask_one_by_one(Strings ids, Answers& answers);
  void find_in_listing(const Strings& ids, Answers& answers);
  void each_listed(Call call, const Visitor& take);
  void each_in_unknown_state(const Call& call, const Visitor& take);
  std::int64_t count_in_unknown_states(const Call& call);

  Api& api_;
  std::map<std::string, Time> created_;  ///< remembered for find_in_listing(), by job id
};

}  // namespace ml_task::volc
