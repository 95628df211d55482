#include "cli/views/sweep_text.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cli/views/job_text.hpp"
#include "sweep/halving.hpp"
#include "util/unicode.hpp"

namespace ml_task::cli {

using sweep::Phase;
using sweep::Sweep;
using sweep::Trial;

std::string progress_text(const Sweep& sweep) {
  const sweep::Tally tally = sweep.tally();
  Strings parts;
  for (const auto& [count, word] : {std::pair(tally.succeeded, "succeeded"),
                                    {tally.stopped_early, "stopped early"},
                                    {tally.failed, "failed"},
                                    {tally.killed, "killed"},
                                    {tally.live, "live"},
                                    {tally.pending, "pending"}}) {
    if (count > 0) {
      parts.push_back(fmt::format("{} {}", count, word));
    }
  }
  return fmt::format("{} of {} done: {}{}", tally.trials - tally.live - tally.pending,
                     count_of(static_cast<double>(tally.trials), "trial"), join(parts, ", "),
                     tally.gpu_hours > 0 ? "; " + count_of(tally.gpu_hours, "GPU hour") : "");
}

std::string summary_text(const Sweep& sweep) {
  std::string text = progress_text(sweep) + '\n';
  if (const Trial* const best = sweep.best()) {
    text += fmt::format("{} {}: {}, from {}\n", sweep.metric()->is_maximised ? "Highest" : "Lowest",
                        sweep.metric()->name, sweep::metric_text(sweep.score(*best)), best->name);
  }
  if (const std::optional<double> saved = sweep::gpu_hours_saved(sweep);
      saved && sweep.tally().stopped_early > 0) {
    text += fmt::format("Early stopping saved about {}\n", count_of(*saved, "GPU hour"));
  }
  return printable(text);
}

std::string parameters_text(const Trial& trial) {
  Strings values;
  for (const auto& [name, value] : trial.parameters) {
    values.push_back(fmt::format("{}={}", name.substr(name.rfind('.') + 1), value));
  }
  return join(values, " ");
}

Table trial_table(const Sweep& sweep, const std::vector<const Trial*>& trials) {
  const bool has_metric = sweep.metric().has_value();
  Strings headings{"PARAMETERS", "STATUS", "ID", "RUN TIME"};
  if (has_metric) {
    headings.insert(headings.begin() + 1, to_upper(sweep.metric()->name));
    headings.emplace_back("STEPS");
  }
  Table table(headings, 0);
  for (const Trial* const trial : trials) {
    const sweep::Attempt& attempt = trial->attempt;
    const bool is_aside = attempt.phase < Phase::Live || attempt.is_stopped_early;
    std::vector<Cell> cells{
        {parameters_text(*trial)},
        {trial->status_word(), is_aside ? Style::Dim : status_cell(attempt.progress).style},
        {attempt.id.empty() ? "-" : attempt.id},
        {run_time_text(attempt.progress)}};
    if (has_metric) {
      cells.insert(cells.begin() + 1, {sweep::metric_text(sweep.score(*trial))});
      cells.push_back({std::to_string(attempt.curve.steps)});
    }
    table.add_row(std::move(cells));
  }
  return table;
}

SweepView::SweepView(const Terminal& terminal, bool is_quiet)
    : terminal_(terminal),
      is_quiet_(is_quiet),
      is_live_(!is_quiet && terminal.can_redraw() && terminal.shows(LogLevel::Info) &&
               !terminal.shows(LogLevel::Debug)) {}

void SweepView::erase() {
  if (lines_drawn_ > 0) {
    Terminal::print_aside(fmt::format("\r\x1b[{}A\x1b[J", std::exchange(lines_drawn_, 0)));
  }
}

void SweepView::trial_changed(const Sweep& sweep, const Trial& trial) {
  if (is_quiet_ || (is_live_ && !trial.has_failed())) {
    return;
  }
  const sweep::Attempt& attempt = trial.attempt;
  std::string line = fmt::format("{} {} {}", trial.name, attempt.id.empty() ? "-" : attempt.id,
                                 trial.status_word());
  if (attempt.is_measured) {
    line += fmt::format(" {}={}", sweep.metric()->name, sweep::metric_text(sweep.score(trial)));
  }
  if (trial.has_failed() && !attempt.progress.reason.empty()) {
    line += ": " + replace_all(attempt.progress.reason, "\n ", "");
  }
  erase();
  terminal_.progress(line, trial.has_failed() ? Style::Red : Style::Plain);
}

void SweepView::looked(const Sweep& sweep) {
  constexpr std::size_t max_rows = 12;
  constexpr std::size_t other_lines = 6;
  if (!is_live_) {
    return;
  }
  const auto [width, height] = Terminal::message_size();
  std::vector<const Trial*> shown = sweep.ranking();
  std::ranges::stable_partition(
      shown, [](const Trial* trial) { return trial->attempt.phase == Phase::Live; });
  shown.resize(std::min({shown.size(), max_rows, height - std::min(height, other_lines)}));
  const std::string text =
      trial_table(sweep, shown).render(terminal_.message_palette(), width) + summary_text(sweep);
  erase();
  // With wrapping off, each line takes one row, so they can be counted.
  Terminal::print_aside(fmt::format("\x1b[?7l{}\x1b[?7h", text));
  lines_drawn_ = std::ranges::count(text, '\n');
}

void SweepView::note(const std::string& message) {
  erase();
  terminal_.note(message);
}

void SweepView::warning(const std::string& message) {
  erase();
  terminal_.warning(message);
}

}  // namespace ml_task::cli
