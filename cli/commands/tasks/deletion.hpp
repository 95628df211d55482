#pragma once

#include "cli/app/context.hpp"

namespace ml_task::cli {

/// Deletes a task that has ended, and says where the files that it wrote stay.
void delete_task(const std::string& id, Context& context);

}  // namespace ml_task::cli
