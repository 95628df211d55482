#pragma once

#include <string>
#include <string_view>

#include "task/task.hpp"

namespace ml_task {

/// What identifies one submit. A back end stores it with the job, so that the job can be found
/// when the reply to its creation is lost. Both hashes are stored formats, and must not change.
struct SubmitKey {
  static constexpr std::size_t hash_length = 16;

  std::string key_hash;   ///< of `--key`, or of a random word if there is none
  std::string task_hash;  ///< of the task as the user gave it, without its secrets

  static std::string hash_of(std::string_view key);
  static SubmitKey of(std::string_view key, const Task& task);
  /// Returns the name of the run that this submit begins. Checkpoints are filed under it, so it is
  /// a stored format too.
  [[nodiscard]] std::string run_name() const;
  bool operator==(const SubmitKey&) const = default;
};

/// Returns the value of ML_TASK_RUN for a task that is submitted with that key.
std::string run_name_of(const Task& task, const SubmitKey& key);

}  // namespace ml_task
