#pragma once

#include "cli/app/context.hpp"

// The options that pick tasks, for `list` and `cancel`.

namespace ml_task::cli {

Options filter_options();
/// Whether any of them is given.
bool has_filter(const Arguments& arguments);

/// Without `--status`, it takes the tasks that have not ended, unless it `includes_ended`.
JobFilter read_filter(const Arguments& arguments, bool includes_ended, bool only_mine,
                      Context& context);

}  // namespace ml_task::cli
