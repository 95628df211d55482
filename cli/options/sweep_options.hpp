#pragma once

#include "cli/app/context.hpp"
#include "sweep/journal_finder.hpp"
#include "sweep/sweep_file.hpp"

// How the command line defines a sweep.

namespace ml_task::cli {

Options metric_options();
void read_metric_options(const Arguments& arguments, sweep::Definition& definition);

/// Those too.
Options definition_options();
/// The sweep file, if one is the operand, with the options over it and its rows read.
sweep::Definition read_definition(const Arguments& arguments, const Context& context);

/// Finds the journals of the profile's sweeps.
sweep::JournalFinder journal_finder(Context& context);

}  // namespace ml_task::cli
