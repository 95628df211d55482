#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "backend/logs.hpp"

// Reads the logs of a job's instances.

namespace ml_task {

/// Returns the instance that `name` spells or, for an empty name, the one that leads the job.
/// Throws Error if the job has no such instance.
InstanceName choose_instance(const Job& job, const std::string& name);
std::vector<InstanceName> all_instances(const Job& job);

/// If the job has only just ended, this waits until its last lines can be read.
void await_last_lines(const Job& job, Logs& logs);

/// Merges the logs of some instances by time. It holds at most one page of each cursor.
class LogReader {
 public:
  /// Takes some lines, which may be none, and returns whether it wants more.
  using Taker = std::function<bool(const std::vector<LogLine>&)>;

  /// The query is made for each of `instances`; its own `instance` is ignored.
  LogReader(const Job& job, const std::vector<InstanceName>& instances, const LogQuery& query,
            Logs& logs);

  /// Passes on the lines that are there now, and returns whether there were any. If it throws,
  /// nothing is lost, and the next call goes on from there.
  bool drain(const Taker& take);
  /// See LogCursor::look_back.
  void look_back();

 private:
  struct Source {
    std::unique_ptr<GroupCursor> cursor;
    std::deque<LogLine> lines;
    bool is_drained = false;
  };

  void read_next_pages();
  /// Takes lines for as long as no source could have an earlier one still unread.
  std::vector<LogLine> take_earliest();

  std::vector<Source> sources_;
  bool drops_previews_;  ///< the job has ended, so each progress bar is there as a whole line
};

}  // namespace ml_task
