#pragma once

#include <string>
#include <string_view>

#include "code/gzip.hpp"
#include "util/process.hpp"

// Runs scripts on a job's machines through Access, and drops any login banner that comes before
// their output.

namespace ml_task {

/// The line with which a script says that its own output starts.
inline constexpr const char* start_mark = "ml_task-output-starts-here";

/// Drops what comes before that mark.
class BannerFilter {
 public:
  /// Returns the part of `bytes` that comes after the mark.
  std::string take(std::string_view bytes);
  [[nodiscard]] bool has_started() const { return has_started_; }

 private:
  std::string banner_;
  bool has_started_ = false;
};

/// Streams the output of a script that prints the mark first. Throws Error if it fails; `action`
/// completes "cannot …".
void run_marked(Program program, const std::string& action, const ByteSink& sink);
/// Does the same, and returns the whole output.
std::string output_of(Program program, const std::string& action);

}  // namespace ml_task
