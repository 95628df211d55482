#pragma once

#include <optional>
#include <vector>

#include "backend/backend.hpp"
#include "batch/batch.hpp"
#include "batch/survey.hpp"
#include "batch/work.hpp"
#include "flows/submit/recent_submits.hpp"
#include "util/clock.hpp"

namespace ml_task::batch {

/// Keeps a batch within the profile's `MaxGpus`. Without one it allows everything, and asks
/// nothing.
class GpuAllowance {
 public:
  GpuAllowance(const Batch& batch, const RunOptions& options, Backend& backend, Events& events)
      : batch_(batch), options_(options), backend_(backend), events_(events) {}

  /// Takes the GPUs of each of the tasks that `survey` has checked and that are still to end.
  /// Throws Error, of the kind Refused, if as many of them as can be live at once do not fit now.
  void require_room(const std::string& subject, std::vector<double> gpus, const Survey& survey);
  /// Returns how many of the pending members, from the first on, fit now. Throws Error if one of
  /// them never can.
  std::size_t count_fitting(const std::vector<Member*>& pending);
  /// Lets other commands count the member's new task before a listing shows it.
  void note_created(const Member& member);

 private:
  /// Returns this login's recent submits. Only the first call reads the keys, and so can throw.
  /// others() makes it before a task with GPUs is sent.
  const RecentSubmits& recent_submits();
  /// Returns the GPUs of the user's tasks outside the batch. The figure may be some seconds old.
  double others();

  const Batch& batch_;
  const RunOptions& options_;
  Backend& backend_;
  Events& events_;
  std::optional<RecentSubmits> recent_submits_;
  double others_ = 0;
  std::optional<Instant> counted_at_;
  bool has_held_back_ = false;
};

}  // namespace ml_task::batch
