#pragma once

#include "cli/app/context.hpp"

// The options that pick tasks, for `list` and `cancel`.

namespace ml_task::cli {

Options filter_options();
/// Returns whether any of them is given.
bool has_filter(const Arguments& arguments);

/// Without `--status`, the filter takes only the tasks that have not ended, unless
/// `includes_ended`.
JobFilter read_filter(const Arguments& arguments, bool includes_ended, bool only_mine,
                      Context& context);

}  // namespace ml_task::cli
