#pragma once

#include <string>

#include "cli/app/arguments.hpp"

namespace ml_task::cli {

/// `--id` and `--task`, which do what an operand does. `letters` are the command's short forms.
Option id_option(const Strings& letters);

/// Every id given, once each; there is at least one.
Strings task_ids(const Arguments& arguments);
std::string only_task_id(const Arguments& arguments);

}  // namespace ml_task::cli
