#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "backend/job.hpp"
#include "util/error.hpp"

namespace ml_task {

struct LogLine {
  Time time;
  std::string text;  ///< raw, without its line feed
  InstanceName instance;
};

struct LogQuery {
  InstanceName instance;
  std::optional<std::size_t> newest;  ///< start this many lines before the end
  std::optional<Time> from;
  std::optional<Time> until;
  std::string search;  ///< in the back end's own syntax
};

struct LogPage {
  std::vector<LogLine> lines;
  bool drained = false;  ///< nothing more for now; a later read may have more
};

/// The log service keeps saying that its answer lacks lines.
class PartialLog : public Error {
 public:
  PartialLog(const std::string& message, std::string hint, std::vector<LogLine> lines)
      : Error(ErrorKind::Unavailable, message, std::move(hint)), lines_(std::move(lines)) {}

  /// What the answer did hold. The cursor has not moved past them.
  [[nodiscard]] const std::vector<LogLine>& lines() const { return lines_; }

 private:
  std::vector<LogLine> lines_;
};

/// A place in one instance's log.
class LogCursor {
 public:
  virtual ~LogCursor() = default;

  /// The lines after those already returned, oldest first, each once. If it throws Error, of which
  /// PartialLog is one, the cursor has not moved.
  virtual LogPage read() = 0;
  /// Has the next reads go through the log again, for lines that arrived after later ones.
  virtual void look_back() = 0;
};

class Logs {
 public:
  virtual ~Logs() = default;

  /// Throws Error, saying what to set up, if logs cannot be read.
  virtual void check_access() = 0;
  /// The cursor must not outlive this object.
  virtual std::unique_ptr<LogCursor> open(const Job& job, const LogQuery& query) = 0;
  /// How long after it was written a line may take to become readable.
  virtual Duration lag() = 0;
};

/// How long from now until the last line of a job that has ended can be read.
Duration time_until_log_is_whole(const Progress& ended, Duration lag);

}  // namespace ml_task
