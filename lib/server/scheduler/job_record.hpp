#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "server/scheduler/job_spec.hpp"
#include "util/names.hpp"

// Holds what the server stores about a job, its instances and its log.

namespace ml_task::server {

enum class State : std::uint8_t {
  Queueing,
  Deploying,
  Running,
  Stopping,
  Completed,
  Failed,
  Stopped
};

/// These are the platform's names, and are also stored.
inline constexpr auto state_names = std::to_array<Named<State>>({
    {State::Queueing, "Queueing"},
    {State::Deploying, "Deploying"},
    {State::Running, "Running"},
    {State::Stopping, "Stopping"},
    {State::Completed, "Completed"},
    {State::Failed, "Failed"},
    {State::Stopped, "Stopped"},
});

/// How an instance ended.
struct Exit {
  Time time;
  std::int64_t code = 0;
  Cause cause = Cause::None;

  [[nodiscard]] Json to_json() const;
  static Exit from_json(JsonView json);
  bool operator==(const Exit&) const = default;
};

struct InstanceRecord {
  std::string role;
  std::int64_t index = 0;
  std::int64_t port = 0;
  std::int64_t log_position = 0;  ///< how much of its log is stored: bytes, or lines if simulated
  std::optional<Exit> exit;       ///< set only once its whole log is stored

  /// Returns a name such as `worker-0`.
  [[nodiscard]] std::string name() const;
  bool operator==(const InstanceRecord&) const = default;
};

/// How a job ends. It is decided as soon as the result is certain, and becomes the job's state when
/// the last instance has exited.
struct Verdict {
  State state = State::Completed;
  Cause cause = Cause::None;
  std::string message;

  bool operator==(const Verdict&) const = default;
};

struct JobRecord {
  std::string id;
  std::shared_ptr<const JobSpec> spec;
  bool executes = false;  ///< its instances are real processes
  State state = State::Queueing;
  std::optional<Verdict> verdict;
  std::string stop_reason;                ///< set once somebody has asked it to stop
  std::vector<InstanceRecord> instances;  ///< empty until it gets its quota

  Time created;
  Time updated;
  std::optional<Time> admitted;
  std::optional<Time> started;
  std::optional<Time> ended;
  std::optional<Time> held_until;  ///< set while it keeps its quota after ending
  std::optional<Time> retry_at;    ///< set while a retry is pending

  std::int64_t earlier_tries = 0;
  std::string initial_id;    ///< the first job of its retry chain
  std::string latest_retry;  ///< the last job of that chain; empty if there was no retry

  [[nodiscard]] bool holds_quota() const { return admitted && (!ended || held_until); }
  /// Returns whether the scheduler has anything left to do for it.
  [[nodiscard]] bool is_live() const { return !ended || held_until || retry_at; }
  /// Returns the id that its output folder is named after, which is that of its run's first job.
  [[nodiscard]] const std::string& output_id() const {
    return spec->resumed_job.empty() ? initial_id : spec->resumed_job;
  }
  /// Returns the retry trigger that its end matches, or an empty string if none does.
  [[nodiscard]] std::string retry_trigger() const;

  /// Returns the stored form, whose version is that of the state directory.
  [[nodiscard]] std::string encode() const;
  static JobRecord decode(std::string_view text);
  bool operator==(const JobRecord&) const = default;
};

struct LogRow {
  std::string job_id;
  std::string role;
  std::int64_t index = 0;
  Time time;
  std::string text;
  std::int64_t serial = 0;  ///< assigned by the store; it orders the rows of one millisecond
};

}  // namespace ml_task::server
