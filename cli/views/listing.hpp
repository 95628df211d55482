#pragma once

#include "cli/app/context.hpp"
#include "cli/views/table.hpp"

namespace ml_task::cli {

/// The table, fitted to the terminal, or with `-o json` the same rows as that.
void print_listing(const Table& table, const Json& rows, const Context& context);

}  // namespace ml_task::cli
