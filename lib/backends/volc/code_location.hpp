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

  /// Returns nothing for any other URL, such as that of code which the vendor's tools uploaded.
  static std::optional<CodeLocation> parse(const std::string& url);
  [[nodiscard]] std::string url() const;
  /// Returns the object's key within the bucket.
  [[nodiscard]] std::string key() const;
};

/// Returns whether the name is safe to use, since it becomes part of a host name.
bool is_bucket_name(std::string_view name);

/// If the task's code is at a CodeLocation, replaces `UserCodePath` by a mount, two variables, and
/// lines at the start of the command that unpack the archive.
Task with_unpack_step(Task task);
/// Undoes with_unpack_step().
Task without_unpack_step(Task task);

}  // namespace ml_task::volc
