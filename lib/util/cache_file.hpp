#pragma once

#include "util/files.hpp"

namespace ml_task {

/// A private file that may be lost or cut short at any time, so that nothing here fails or waits
/// for the disk. Its reader must check what it gets.
class CacheFile {
 public:
  /// `subject` may be any text. With an empty `folder`, nothing is kept.
  CacheFile(const Path& folder, std::string_view subject);

  /// Empty if there is none.
  [[nodiscard]] std::string read() const;
  /// It also clears the folder of files that have not been written for a month.
  void replace(std::string_view content) const;
  /// Does nothing if there is no file.
  void append(std::string_view content) const;

 private:
  Path path_;
};

}  // namespace ml_task
