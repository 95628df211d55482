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

  /// Only the holder of the lock writes; for anybody else, writing does nothing.
  bool try_lock(Duration patience);
  [[nodiscard]] bool is_locked() const;

  void read_into(Sweep& sweep) const;
  void write(const Metric& metric);
  void write(const Trial& trial);
  /// Returns once what was written is on the disk.
  void flush();

  /// Asks the holder of the lock to cancel the sweep. The next to take the lock clears the request.
  void request_cancel() const;
  [[nodiscard]] bool is_cancel_requested() const;

 private:
  [[nodiscard]] Path file(const char* ending) const { return stem_.native() + ending; }

  Path stem_;
  std::optional<FileLock> lock_;
  std::string unwritten_;
};

}  // namespace ml_task::sweep
