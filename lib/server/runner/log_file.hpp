#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "server/scheduler/job_record.hpp"
#include "util/files.hpp"
#include "util/progress_line.hpp"

// Writes and reads an instance's log file. The supervisor writes it, and the server reads it. Each
// line holds a time in Unix milliseconds, a space, and one line of the command's output.

namespace ml_task::server {

class LogWriter {
 public:
  explicit LogWriter(const Path& path);

  /// Buffers a piece of output. A line of more than about 1 MiB is broken.
  void add(std::string_view output);
  /// Ends a last line that has no line break.
  void close();
  /// Buffers the state of a progress bar, if that is due.
  void preview_progress();
  /// Writes the buffered lines. Returns false while the disk is full, and keeps the rest for later.
  bool flush();

 private:
  void end_line();
  void buffer(std::string_view line);

  Descriptor file_;
  Time stamp_;
  std::string line_;
  std::string unwritten_;
  PreviewPacer pacer_;
};

/// Adds the whole lines after `instance.log_position` to `rows`, and moves that position past them.
/// Returns false if there is more than one call can read.
bool read_new_lines(const Path& log, const std::string& job_id, InstanceRecord& instance,
                    std::vector<LogRow>& rows);

}  // namespace ml_task::server
