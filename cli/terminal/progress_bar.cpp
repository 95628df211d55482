#include "cli/terminal/progress_bar.hpp"

#include <fmt/core.h>

#include "util/text.hpp"

namespace ml_task::cli {
namespace {

constexpr Duration redraw_interval{100};
constexpr std::size_t bar_width = 24;
constexpr const char* clear_line = "\r\x1b[K";

}  // namespace

ProgressBar::ProgressBar(std::string label, std::uint64_t total, const Terminal& terminal)
    : label_(std::move(label)),
      total_(total),
      is_wanted_(total > 0 && Terminal::is_stderr_terminal() && terminal.shows(LogLevel::Info)) {}

ProgressBar::~ProgressBar() {
  if (is_drawn_) {
    Terminal::print_to_stderr(clear_line);
  }
}

void ProgressBar::show(std::uint64_t done) {
  if (is_wanted_ && now() - last_drawn_ >= redraw_interval) {
    last_drawn_ = now();
    is_drawn_ = true;
    Terminal::print_to_stderr(fmt::format("{}{} [{:<{}}] {:3}%  {} of {}", clear_line, label_,
                                          std::string(bar_width * done / total_, '='), bar_width,
                                          100 * done / total_, format_bytes(done),
                                          format_bytes(total_)));
  }
}

}  // namespace ml_task::cli
