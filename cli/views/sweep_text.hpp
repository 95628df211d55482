#pragma once

#include "cli/terminal/terminal.hpp"
#include "cli/views/table.hpp"
#include "sweep/stored_sweep.hpp"
#include "sweep/trial_tasks.hpp"
#include "util/json_fwd.hpp"

// Shows a sweep's state and its dry run, as text or as JSON.

namespace ml_task::cli {

/// Returns a line such as "3 of 9 trials done: 2 succeeded, 1 failed, 6 live; 1.5 GPU hours".
std::string progress_text(const sweep::Sweep& sweep);
/// Returns whole lines with the progress, the best trial, and what early stopping has saved.
std::string summary_text(const sweep::Sweep& sweep);
Json state_json(const sweep::SweepState& state);

Table trial_table(const sweep::Sweep& sweep, const std::vector<const sweep::Trial*>& trials);
void print_trials(const sweep::Sweep& sweep, const std::vector<const sweep::Trial*>& trials,
                  const Terminal& terminal);

std::string dry_run_text(const sweep::Sweep& sweep, const sweep::Survey& survey, Palette palette);
Json dry_run_json(const sweep::Sweep& sweep, const sweep::Survey& survey);

}  // namespace ml_task::cli
