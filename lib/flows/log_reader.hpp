#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "backend/logs.hpp"

namespace ml_task {

/// The instance that `name` spells or, for an empty name, the one that leads the job. Throws Error
/// if the job has no such instance.
InstanceName choose_instance(const Job& job, const std::string& name);
std::vector<InstanceName> all_instances(const Job& job);

/// Some instances' logs, merged by time. It holds a page of each at most.
class LogReader {
 public:
  /// Returns whether it wants more. The lines may be none.
  using Taker = std::function<bool(const std::vector<LogLine>&)>;

  /// Each instance takes the place of the query's.
  LogReader(const Job& job, const std::vector<InstanceName>& instances, LogQuery query, Logs& logs);

  /// Hands on the lines that are there now, and says whether there were any. If it throws, nothing
  /// is lost, and the next call goes on from there.
  bool drain(const Taker& take);
  /// See LogCursor::look_back.
  void look_back();

 private:
  struct Source {
    std::unique_ptr<LogCursor> cursor;
    std::deque<LogLine> lines;
    bool is_drained = false;
  };

  /// Takes lines for as long as no source could have an earlier one still unread.
  std::vector<LogLine> take_earliest();

  std::vector<Source> sources_;
};

}  // namespace ml_task
