#pragma once

#include <functional>
#include <optional>
#include <string>

#include "backend/backend.hpp"
#include "flows/events.hpp"
#include "flows/submit.hpp"
#include "util/files.hpp"

// One task for each submit, on back ends that cannot promise it. docs/ci.md states the promise.

namespace ml_task {

struct SendOptions {
  std::optional<std::string> key;
  bool rerun_failed = false;
  bool resend = true;
  /// A create with no clear reply is looked for to the end even after a signal, since the caller
  /// needs the task's id in order to cancel it.
  bool settles_after_signal = false;
  Duration settle{30'000};  ///< the longest that listings are taken to lag
  /// How long to wait for another submit of the key. After that, Error of the kind TimedOut.
  std::optional<Duration> lock_timeout;
  /// If set, it is told how long the wait for that submit took.
  std::function<void(Duration)> after_lock;

  Path records;       ///< the folder for SubmitRecord; empty if there is none
  std::string scope;  ///< tells this back end's records from others'

  /// Called before the first create, and not at all if the task exists already.
  std::function<void()> before_sending;
  /// Tells the user the task's id, and whether this submit created it. Until it has returned, a
  /// submit of the same task would get the same id.
  std::function<void(const std::string& id, bool is_new)> announce;
  /// As Preparation::earlier_task.
  std::function<std::optional<EarlierTask>()> earlier_task = [] { return std::nullopt; };
};

/// Returns the id of the one task for the plan, whose queue is `queue`. Throws Error otherwise, of
/// the kind OutcomeUnknown if a task may exist all the same.
std::string send_once(const Plan& plan, const QueueFacts& queue, const SendOptions& options,
                      Backend& backend, Events& events);

}  // namespace ml_task
