#pragma once

#include <optional>

#include "util/files.hpp"

namespace ml_task {

/// A lock between processes. The kernel releases it when its last holder ends, however it ends,
/// so a held lock also proves that its holder is alive.
class FileLock {
 public:
  enum class Mode { Shared, Exclusive };

  /// Waits for the lock, or throws Interrupted.
  static FileLock acquire(const Path& path, Mode mode = Mode::Exclusive);
  /// Returns nothing if it would have to wait.
  static std::optional<FileLock> try_acquire(const Path& path, Mode mode = Mode::Exclusive);
  /// Returns whether some process holds the lock exclusively.
  static bool is_held(const Path& path);

  /// A child that inherits this descriptor holds the lock too.
  [[nodiscard]] int descriptor() const { return file_.get(); }

 private:
  explicit FileLock(Descriptor file) : file_(std::move(file)) {}

  Descriptor file_;
};

}  // namespace ml_task
