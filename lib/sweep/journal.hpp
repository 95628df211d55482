#pragma once

#include <optional>
#include <string>

#include "sweep/sweep.hpp"
#include "util/file_lock.hpp"

namespace ml_task::sweep {

/// This machine's record of one sweep: a file of JSON lines, each with `"Version":1`, that is only
/// ever added to. A line holds the metric or one whole trial, and the last for each counts. One
/// that was cut short is passed over. Calls throw Error on failure.
class Journal {
 public:
  /// `folder` is for one back end's sweeps.
  Journal(const Path& folder, const Sweep& sweep);
  static Strings names_in(const Path& folder);

  /// Takes the controller's lock, which keeps out every other `sweep run`.
  bool try_lock(Duration patience);
  [[nodiscard]] bool is_locked() const;

  void read_into(Sweep& sweep);
  void write(const Metric& metric);
  void write(const Trial& trial);
  /// Returns once what was written is on the disk. Without the lock it does nothing.
  void flush();
  /// For a reader, who has no lock. Stores what it has written, unless a controller runs or anybody
  /// has added to the journal since it was read.
  void save_if_unchanged();
  /// From now on, flush() ignores a disk that fails. Cancelling must not depend on the disk.
  void ignore_write_failures() { ignores_failures_ = true; }

  [[nodiscard]] Path path() const;

  /// Asks the holder of the lock to cancel the sweep. The next to take the lock clears the request.
  void request_cancel() const;
  [[nodiscard]] bool is_cancel_requested() const;

 private:
  [[nodiscard]] Path file(const char* ending) const { return stem_.native() + ending; }
  /// Adds the lines. With `expected_size`, it does so only to a file of that size.
  void append(const std::string& lines, std::optional<std::int64_t> expected_size) const;

  Path stem_;
  std::optional<FileLock> lock_;
  std::string unwritten_;
  std::int64_t size_when_read_ = 0;
  bool ignores_failures_ = false;
};

}  // namespace ml_task::sweep
