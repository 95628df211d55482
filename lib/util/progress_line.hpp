#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "util/clock.hpp"

// A progress bar redraws one line with carriage returns, and may not end it for hours. A log shows
// only whole lines, so meanwhile we add previews: lines of our own that hold the bar's latest
// state.

namespace ml_task {

/// Returns what a terminal would show of a line, which for a progress bar is its last state.
std::string_view last_state_of(std::string_view line);

/// Returns the preview of a line that has not ended, or nothing if it is not a progress bar.
std::optional<std::string> preview_of(std::string_view unfinished);
bool is_preview(std::string_view line);

/// Paces the previews of one log.
class PreviewPacer {
 public:
  /// Returns a preview if the bar has changed, and the log has shown nothing for 5 seconds.
  std::optional<std::string> due_preview(std::string_view unfinished);
  /// Call when the log shows a line.
  void note_line() { last_shown_at_ = steady_now(); }

 private:
  Instant last_shown_at_ = steady_now();
  std::string last_preview_;
};

}  // namespace ml_task
