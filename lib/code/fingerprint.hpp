#pragma once

#include <sys/stat.h>

#include <ctime>
#include <string>

#include "code/snapshot.hpp"

namespace ml_task {

/// Computes Snapshot::fingerprint, which shows that code is unchanged without reading its files.
/// A file's change time cannot be set back, so a file with the same times has the same content.
class SnapshotFingerprint {
 public:
  void add(const CodeEntry& entry, const struct stat& facts);
  /// Returns an empty string if a file was modified too recently for its times to be trusted.
  [[nodiscard]] std::string finish() const;

 private:
  std::string stamps_;
  std::time_t recent_since_ = std::time(nullptr) - 2;  ///< some file systems count in two seconds
  bool has_recent_file_ = false;
};

}  // namespace ml_task
