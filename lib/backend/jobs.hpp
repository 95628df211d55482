#pragma once

#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "backend/job.hpp"
#include "resources/queue_facts.hpp"
#include "task/finding.hpp"
#include "util/error.hpp"

namespace ml_task {

/// Everything that a submit will do, decided before any of it is done.
struct Plan {
  Task task;
  SubmitKey key;
  std::string request;  ///< what goes out; holds secrets
  std::string preview;  ///< the same request for showing, with placeholders for them
};

struct Created {
  std::string id;
};
/// The back end answered, and made nothing.
struct Refused {
  Error error;
};
/// The back end cannot have acted on the request.
struct NotSent {
  Error error;
};
/// The job may or may not exist.
struct MaybeCreated {
  Error error;
};
using SendOutcome = std::variant<Created, Refused, NotSent, MaybeCreated>;

using JobOrError = std::variant<Job, Error>;
/// For each job of a batch, why it could not be acted on; nothing if it was.
using Failures = std::vector<std::optional<Error>>;

/// Why a job is stopped. The back end keeps this with the job, so any machine can read it back.
struct StopReason {
  bool is_early_stop = false;  ///< becomes EndCause::StoppedEarly
  std::string copy_of;         ///< if not empty, becomes Job::copy_of
};

struct JobFilter {
  std::vector<Status> statuses;  ///< empty: any
  std::string name_part;
  std::string queue_id;
  std::optional<Time> since;  ///< of their creation
  std::optional<Time> until;
  std::optional<Time> changed_since;     ///< only a hint, to save requests
  std::function<bool(const Job&)> keep;  ///< if set, a further test
  std::optional<std::size_t>
      max_ended;  ///< how many of the newest to look at, of each final status
  bool includes_everybodys =
      false;  ///< also what is in the queue but is not the caller's to manage
  std::size_t offset = 0;
  std::optional<std::size_t> limit;

  /// All but the name and the paging.
  [[nodiscard]] bool accepts(const Job& job) const;
};

/// Creates, reads and ends jobs. Ids are opaque. Unless it says otherwise, a call throws Error, of
/// the kind NotFound for an id that does not exist. tests/end_to_end/contract_test.cpp holds what
/// every back end must do.
class Jobs {
 public:
  virtual ~Jobs() = default;

  /// Names each setting that this back end will not honour: an error if the task must not run
  /// without it. Needs no network and no credentials.
  [[nodiscard]] virtual Findings review(const Task& task) const = 0;
  /// For a task whose review has no errors. Changes nothing.
  [[nodiscard]] virtual Plan plan(const Task& task, const QueueFacts& queue,
                                  const SubmitKey& key) const = 0;
  /// Creates at most one job. A failure is an outcome, not an exception.
  virtual SendOutcome send(const Plan& plan) = 0;
  /// The same for each, side by side where the back end can. The outcomes are in the same order.
  virtual std::vector<SendOutcome> send_all(const std::vector<Plan>& plans);
  /// As send_all(), in one request. `max_running` needs the ability `caps_batches`.
  virtual std::vector<SendOutcome> send_batch(const std::vector<Plan>& plans,
                                              std::optional<std::size_t> max_running);
  /// The jobs of that name that were sent with a key since then, retries left out; earliest first,
  /// then by id. A job that was only just created may be missing.
  virtual std::vector<Job> find(const std::string& task_name, Time since) = 0;

  /// In the order of `ids`. Many cost few requests.
  virtual std::vector<Job> status(const Strings& ids) = 0;
  /// As status(), but a job that cannot be read does not cost the answers about the others.
  virtual std::vector<JobOrError> status_of_each(const Strings& ids);
  /// When a retry of the job should start, by the server's clock, if one is still to come.
  virtual std::optional<Time> expected_retry(const std::string& id) = 0;
  /// Newest first.
  virtual std::vector<Job> list(const JobFilter& filter) = 0;
  /// In the order of `ids`.
  virtual std::vector<JobDetails> describe(const Strings& ids) = 0;
  /// May be empty until the job starts.
  virtual std::vector<Instance> instances(const std::string& id) = 0;

  /// Asks the jobs to stop, and not to be retried. That is harmless for one that has ended. The
  /// requests go out side by side, and before any that is only a question.
  virtual Failures stop(const Strings& ids, const StopReason& reason) = 0;
  /// As stop(), for one job that is a copy of the job `kept_id`. Throws Error on failure.
  void stop_copy(const std::string& id, const std::string& kept_id);
  /// Deletes the record of a job that has ended.
  virtual void remove(const std::string& id) = 0;
};

}  // namespace ml_task
