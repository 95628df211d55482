#include "util/progress_line.hpp"

#include "util/text.hpp"

namespace ml_task {
namespace {

constexpr std::string_view preview_prefix = "ml_task: progress: ";

}  // namespace

std::string_view last_state_of(std::string_view line) {
  const std::string_view trimmed = line.substr(0, line.find_last_not_of('\r') + 1);
  return trimmed.substr(trimmed.rfind('\r') + 1);
}

std::optional<std::string> preview_of(std::string_view unfinished) {
  const std::string_view state = last_state_of(unfinished);
  if (!contains(unfinished, "\r") || trim(state).empty()) {
    return std::nullopt;
  }
  return std::string(preview_prefix).append(state);
}

bool is_preview(std::string_view line) {
  return line.starts_with(preview_prefix);
}

std::optional<std::string> PreviewPacer::due_preview(std::string_view unfinished) {
  constexpr std::chrono::seconds interval{5};
  if (steady_now() - last_shown_at_ < interval) {
    return std::nullopt;
  }
  std::optional<std::string> preview = preview_of(unfinished);
  if (!preview || *preview == last_preview_) {
    return std::nullopt;
  }
  last_preview_ = *preview;
  note_line();
  return preview;
}

}  // namespace ml_task
