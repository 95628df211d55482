#pragma once

#include <string>
#include <string_view>

#include "code/gzip.hpp"
#include "util/process.hpp"

// Running scripts through Access, where a login banner may come before their output.

namespace ml_task {

/// The line with which a script says that its own output starts.
inline constexpr const char* start_mark = "ml_task-output-starts-here";

/// Drops what comes before that mark.
class BannerFilter {
 public:
  /// The part of `bytes` that is output.
  std::string take(std::string_view bytes);
  [[nodiscard]] bool has_started() const { return has_started_; }

 private:
  std::string banner_;
  bool has_started_ = false;
};

/// Streams the output of a script that has the mark. Throws Error if it fails; `action` completes
/// "cannot …".
void run_marked(Program program, const std::string& action, const ByteSink& sink);
std::string output_of(Program program, const std::string& action);

}  // namespace ml_task
