#pragma once

#include "cli/options/run_options.hpp"
#include "remote/dev_box.hpp"

// `--devbox`, with which `debug` and `shell` use a dev box in place of a task.

namespace ml_task::cli {

Option dev_box_option();

inline constexpr const char* dev_box_hint =
    "use `--devbox ID` with a dev box that you have, which `ml_task devbox list` shows; none is "
    "created for you, since it has no deadline and would keep billing";

/// Returns the box that `--devbox` names. It warns of each setting that is given and not
/// `honoured`.
remote::DevBox open_dev_box(const Strings& settings_given, const Strings& honoured,
                            const Arguments& arguments, Context& context);

}  // namespace ml_task::cli
