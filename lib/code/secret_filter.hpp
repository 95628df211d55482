#pragma once

#include <sys/stat.h>

#include <set>
#include <utility>

#include "code/snapshot.hpp"

namespace ml_task {

/// Keeps files of secrets out of one snapshot, and warns of those that are uploaded anyway.
class SecretFilter {
 public:
  explicit SecretFilter(const SnapshotOptions& options);

  /// Returns whether to upload `base / path`. A file that `is_ignored_by_git` is a candidate only
  /// because git tracks it, so it is left out if it holds a secret.
  bool admits(const Path& base, const std::string& path, const struct stat& facts,
              bool is_ignored_by_git);
  [[nodiscard]] std::vector<CodedWarning> coded_warnings() const;

 private:
  const SnapshotOptions& options_;
  std::string task_file_name_;
  std::set<std::pair<dev_t, ino_t>> env_files_;
  Strings uploaded_;  ///< each is a path and the kind of its secret, ready to show
  Strings withheld_;
};

}  // namespace ml_task
