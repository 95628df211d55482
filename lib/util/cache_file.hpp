#pragma once

#include "util/files.hpp"

namespace ml_task {

/// One private file in a cache folder. No method throws or syncs the disk, so the file may be lost
/// or truncated at any time. The caller must check what it reads.
class CacheFile {
 public:
  /// `subject` is the cache key, and may be any text. If `folder` is empty, nothing is cached.
  CacheFile(const Path& folder, std::string_view subject);

  /// Returns an empty string if there is no file.
  [[nodiscard]] std::string read() const;
  /// Replaces the content, and deletes the folder's files that have not been written for a month.
  void replace(std::string_view content) const;
  /// Does nothing if there is no file.
  void append(std::string_view content) const;

 private:
  Path path_;
};

}  // namespace ml_task
