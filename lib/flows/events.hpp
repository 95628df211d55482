#pragma once

#include <string>
#include <vector>

#include "backend/job.hpp"
#include "backend/logs.hpp"

namespace ml_task {

/// Where flows report while they work, since they never print.
class Events {
 public:
  virtual ~Events() = default;

  virtual void note(const std::string& message) = 0;
  virtual void warning(const std::string& message) = 0;
  virtual void status_changed(const Job& job) = 0;
  virtual void log_lines(const std::vector<LogLine>& lines) = 0;
};

}  // namespace ml_task
