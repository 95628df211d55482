#pragma once

#include <optional>
#include <string>

#include "task/task.hpp"

// The platform's own form of uploaded code is unpublished. So ours is one archive in a bucket, at
// `tos://BUCKET/ml_task/code/v1/HASH/code.tar.gz`, which the task mounts and unpacks.

namespace ml_task::volc {

struct CodeLocation {
  std::string bucket;
  std::string hash;

  static std::optional<CodeLocation> parse(const std::string& url);
  [[nodiscard]] std::string url() const;
  [[nodiscard]] std::string key() const;
};

/// A bucket's name becomes part of a host name.
bool is_bucket_name(std::string_view name);

/// If the task's code is such an archive, turns that into a mount, two variables and the first
/// lines of its command.
Task with_unpack_step(Task task);
/// Undoes that.
Task without_unpack_step(Task task);

}  // namespace ml_task::volc
