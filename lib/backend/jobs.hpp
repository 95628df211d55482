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

// The part of a back end that creates, reads and ends jobs.

namespace ml_task {

/// Everything that a submit will do, decided before any of it is done.
struct Plan {
  Task task;
  SubmitKey key;
  std::string request;  ///< what goes out; holds secrets
  std::string preview;  ///< the same request for showing, with placeholders for them
  /// The request without what only ml_task wants added. It is sent if the first one is refused.
  std::string plain_request;
};

struct Created {
  std::string id;
  std::string warning;  ///< says what the job lacks, if the plain request made it
};
/// The back end answered, and made nothing.
struct Refused {
  Error error;
  bool will_clear = false;  ///< The same request will be taken once other jobs have ended.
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
/// Returns the job, or throws the error.
const Job& job_or_throw(const JobOrError& answer);

/// For each job of a batch, the error that kept it from being acted on, if there was one.
using Failures = std::vector<std::optional<Error>>;

/// Why a job is stopped. The back end keeps this with the job, so any machine can read it back.
struct StopReason {
  bool is_early_stop = false;  ///< becomes EndCause::StoppedEarly
  bool has_diverged = false;   ///< becomes EndCause::Diverged
  std::string copy_of;         ///< if not empty, becomes Job::copy_of
  bool is_futile = false;      ///< becomes EndCause::CalledOff
};

/// New values for a job's settings. A member that is empty stays as it is.
struct JobChange {
  std::optional<std::int64_t> priority;
  std::optional<Seconds> time_limit;  ///< as `ActiveDeadlineSeconds`, so zero is no limit
  std::optional<std::string> description;
};

/// Throws Error, of the kind Refused, if that time limit would end the job at once.
void require_time_left(const Job& job, Seconds limit);

/// What keeps a job waiting.
struct Holdup {
  Finding cause;
  Strings awaited;  ///< the ids of the jobs that it depends on
};

struct JobFilter {
  std::vector<Status> statuses;  ///< empty for any status
  std::string name_part;
  std::string queue_id;
  std::optional<Time> since;  ///< of their creation
  std::optional<Time> until;
  std::optional<Time> changed_since;     ///< only a hint, to save requests
  std::function<bool(const Job&)> keep;  ///< if set, a further test
  /// Lets the statuses be listed side by side, so a job whose status changes may be missed.
  bool may_miss_changes = false;
  /// For each final status, only this many of the newest jobs are looked at.
  std::optional<std::size_t> max_ended;
  /// Also lists the jobs in the queue that the caller may see but not manage.
  bool includes_other_users = false;
  std::size_t offset = 0;
  std::optional<std::size_t> limit;

  /// Returns whether the job passes every test but those of the name and the paging.
  [[nodiscard]] bool accepts(const Job& job) const;
};

/// Ids are opaque. Unless it says otherwise, a call throws Error on failure, of the kind NotFound
/// for an id that does not exist. tests/end_to_end/contract_test.cpp holds what every back end must
/// do.
class Jobs {
 public:
  virtual ~Jobs() = default;

  /// Names each setting that this back end will not honour. The finding is an error if the task
  /// must not run without the setting. Needs no network and no credentials.
  [[nodiscard]] virtual Findings review(const Task& task) const = 0;
  /// Builds the request for a task whose review has no errors. Changes nothing.
  [[nodiscard]] virtual Plan plan(const Task& task, const QueueFacts& queue,
                                  const SubmitKey& key) const = 0;
  /// Returns all the GPUs that the task gets, which may be more than its roles ask for.
  [[nodiscard]] virtual double count_gpus(const Task& task, double gpus_of_roles) const;
  /// Returns what would keep a new task waiting, beyond its queue's figures. The code `never-fits`
  /// means for ever, and `not-known` that the figures cannot tell when it would start.
  virtual Findings foresee_obstacles(const Task& task, const QueueFacts& queue);
  /// Lets the back end judge the request, and creates nothing. Returns its objections: a warning if
  /// it would refuse the task, and a note if it could not start it now. Throws Error, of the kind
  /// Refused, if it cannot even read the request.
  virtual Findings rehearse(const Plan& plan);
  /// Creates at most one job. A failure is an outcome, not an exception.
  virtual SendOutcome send(const Plan& plan) = 0;
  /// Sends each plan, side by side where the back end can. The outcomes are in the same order.
  virtual std::vector<SendOutcome> send_all(const std::vector<Plan>& plans);
  /// Does as send_all(), in one request where it can. `max_running` needs the ability
  /// `caps_batches`.
  virtual std::vector<SendOutcome> send_batch(const std::vector<Plan>& plans,
                                              std::optional<std::size_t> max_running);
  /// Returns the jobs of that name that ml_task has submitted since then, without their retries.
  /// The earliest comes first, and ids break ties. A job that was only just created may be missing.
  virtual std::vector<Job> find(const std::string& task_name, Time since) = 0;

  /// Returns the words that are to be taken as ids, and not as names. In doubt, a word is an id.
  /// Back ends see to it that this adds no request to those of a command that is given real ids.
  virtual Strings ids_among(const Strings& words);
  /// Returns the jobs in the order of `ids`. It makes few requests, however many ids there are.
  virtual std::vector<Job> status(const Strings& ids) = 0;
  /// Does as status(), but a job that cannot be read gives an error in its own place only.
  virtual std::vector<JobOrError> status_of_each(const Strings& ids);
  /// Does as status(), for one job.
  Job get(const std::string& id);
  /// Does as get(), but returns nothing if there is no such job.
  std::optional<Job> find_by_id(const std::string& id);
  /// Returns when a retry of the job should start, by the server's clock, if one is still to come.
  virtual std::optional<Time> expected_retry(const std::string& id) = 0;
  /// Returns expected_retry() of each job, read side by side where the back end can.
  virtual std::vector<std::optional<Time>> expected_retries(const Strings& ids);
  /// Returns the jobs that match, newest first.
  virtual std::vector<Job> list(const JobFilter& filter) = 0;
  /// Returns the jobs with their tasks, in the order of `ids`.
  virtual std::vector<JobDetails> describe(const Strings& ids) = 0;
  /// Returns the obstacle of a waiting job, with all that further requests can add to it.
  virtual std::optional<Holdup> examine_wait(const Job& job);
  /// Returns the job's instances. There may be none until it starts.
  virtual std::vector<Instance> instances(const std::string& id) = 0;
  /// Returns the instances of each job, read side by side where the back end can. It never throws
  /// Error: a job whose instances cannot be read has none.
  virtual std::vector<std::vector<Instance>> instances_of_each(const Strings& ids);

  /// Asks the jobs to stop, and not to be retried. That is harmless for a job that has ended. The
  /// stops go out side by side, and before any request that only reads.
  virtual Failures stop(const Strings& ids, const StopReason& reason) = 0;
  /// Stops one job because it is a copy of the job `kept_id`. Throws Error on failure.
  void stop_copy(const std::string& id, const std::string& kept_id);
  /// Deletes the record of a job that has ended.
  virtual void remove(const std::string& id) = 0;
  /// Changes the job, which keeps its key. Returns notes and warnings on what follows from that.
  /// Throws Error, of the kind Refused and having changed nothing, if any part cannot be done.
  virtual Findings update(const JobDetails& details, const JobChange& change);
};

}  // namespace ml_task
