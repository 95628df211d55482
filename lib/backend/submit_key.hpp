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
  bool operator==(const SubmitKey&) const = default;
};

}  // namespace ml_task
