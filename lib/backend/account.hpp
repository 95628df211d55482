#pragma once

#include <optional>
#include <string>
#include <vector>

#include "backend/job.hpp"

namespace ml_task {

/// Whoever the back end takes us for.
struct Caller {
  Strings names;   ///< each form that a job's creator might be given in
  std::string id;  ///< tells them from the users of every account, whichever keys they use

  /// Both are false if the job names its creator in a form that cannot be compared.
  [[nodiscard]] bool has_created(const Job& job) const;
  [[nodiscard]] bool has_not_created(const Job& job) const;
};

/// One part of the set-up, examined.
struct Checkup {
  enum class Result : std::uint8_t { Good, Warning, Bad, Skipped };

  std::string name;
  Result result = Result::Good;
  std::string detail;
  std::string fix;
};

/// Somewhere that code could be stored.
struct Bucket {
  std::string name;
  bool is_meant_for_code = false;
};

/// The caller, and what is set up for them. Calls throw Error on failure.
class Account {
 public:
  virtual ~Account() = default;

  virtual const Caller& caller() = 0;
  /// A hash of the credentials, which needs no request. One login is one caller, but a caller whose
  /// keys are renewed has many logins. It is empty where only one caller is possible. Records hold
  /// it, so it is a stored format.
  virtual std::string login() = 0;
  /// The likeliest first.
  virtual std::vector<Bucket> buckets() = 0;
  /// The topic that holds tasks' logs, if one can be found.
  virtual std::optional<std::string> find_log_topic() = 0;
  /// Examines all that a submit and a follow need. A failure is a result, not an exception.
  virtual std::vector<Checkup> examine(const std::string& default_queue) = 0;
};

/// Colleagues may choose the same key. Where it cannot be told whose a job is, it counts as the
/// caller's, since that errs towards one task.
bool is_a_colleagues(const Job& job, Account& account);

}  // namespace ml_task
