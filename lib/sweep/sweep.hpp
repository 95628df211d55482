#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "backend/job.hpp"
#include "sweep/metric.hpp"
#include "sweep/space.hpp"

// What is known of a sweep and its trials.

namespace ml_task::sweep {

inline constexpr int max_attempts = 100;

/// What each trial's task is told. The last, a JSON object, lets any machine recover its point.
inline constexpr const char* sweep_variable = "ML_TASK_SWEEP";
inline constexpr const char* trial_variable = "ML_TASK_TRIAL";
inline constexpr const char* parameters_variable = "ML_TASK_PARAMETERS";

enum class Phase : std::uint8_t {
  Pending,
  Sending,  ///< a create may have gone out, and its outcome is not known
  Live,
  Over,
};

/// One try of a trial. `--retry-failed` starts the next.
struct Attempt {
  int number = 0;
  Phase phase = Phase::Pending;
  Time sent_at;
  std::string id;  ///< the newest job of its retry chain; empty if the back end refused it
  Progress progress;
  bool is_stopped_early = false;
  bool is_measured = false;  ///< the curve is from the whole log
  int partial_reads = 0;     ///< how often this process has failed to get the whole log
  Curve curve;               ///< of every job of its retry chain
};

struct Trial {
  std::string name;  ///< its task's too
  Point parameters;
  bool is_wanted = true;  ///< false once its values have been taken out of the sweep
  double gpus = 0;
  double earlier_gpu_hours = 0;
  Attempt attempt;

  /// A task's status, `Pending` or `EarlyStopped`.
  [[nodiscard]] std::string status_word() const;
  /// Whether it is over, and neither succeeded nor was stopped early.
  [[nodiscard]] bool has_failed() const;
  /// Returns whether the back end refused to create its task.
  [[nodiscard]] bool was_refused() const {
    return attempt.phase == Phase::Over && attempt.id.empty();
  }
  /// Whether it is shown and counted. One that is no longer wanted stays if it has been submitted.
  [[nodiscard]] bool is_listed() const { return is_wanted || attempt.phase != Phase::Pending; }
  [[nodiscard]] bool has_partial_log() const {
    return attempt.partial_reads > 0 && !attempt.is_measured;
  }
  [[nodiscard]] double hours() const;
  [[nodiscard]] double gpu_hours() const { return earlier_gpu_hours + gpus * hours(); }
  void start_attempt(int number);
};

Strings task_ids_of(const std::vector<Trial*>& trials);

/// The submit key of an attempt. This is a stored format.
std::string key_of(const std::string& sweep, const std::string& trial, int attempt);

struct Tally {
  std::size_t trials = 0;
  std::size_t pending = 0;
  std::size_t live = 0;
  std::size_t succeeded = 0;
  std::size_t stopped_early = 0;
  std::size_t failed = 0;
  std::size_t killed = 0;
  double gpu_hours = 0;

  void add(const Trial& trial);
};

class Sweep {
 public:
  /// Throws Error unless the name is fit for tasks and for a file.
  explicit Sweep(std::string name);
  Sweep(Sweep&&) = default;
  Sweep(const Sweep&) = delete;

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const std::optional<Metric>& metric() const { return metric_; }
  /// Forgets the curves of another metric.
  void set_metric(Metric metric);

  /// A trial never moves.
  std::deque<Trial>& trials() { return trials_; }
  [[nodiscard]] const std::deque<Trial>& trials() const { return trials_; }
  /// Adds it if it is new.
  Trial& trial(const std::string& name);
  std::vector<Trial*> in_phase(Phase phase);

  [[nodiscard]] std::optional<double> score(const Trial& trial) const;
  /// The listed trials, best first. One that has failed comes after all that have a score.
  [[nodiscard]] std::vector<const Trial*> ranking() const;
  /// Null until some trial has a score, and has not failed. Null also while a trial's log is
  /// partial, since that trial could be the best.
  [[nodiscard]] const Trial* best() const;
  /// Of the listed trials.
  [[nodiscard]] Tally tally() const;
  /// Of the trials that this run asks for. Only they decide how it ends.
  [[nodiscard]] Tally tally_of_wanted() const;
  [[nodiscard]] Strings parameter_names() const;

 private:
  [[nodiscard]] bool ranks_before(const Trial& one, const Trial& other) const;

  std::string name_;
  std::optional<Metric> metric_;
  std::deque<Trial> trials_;
  std::map<std::string, std::size_t> places_;
};

}  // namespace ml_task::sweep
