#pragma once

#include "cli/app/context.hpp"
#include "cli/views/table.hpp"

// Printing a result that is a list.

namespace ml_task::cli {

/// Prints `rows` if the user wants JSON. Otherwise it prints the table, fitted to the terminal.
void print_listing(const Table& table, const Json& rows, const Context& context);

}  // namespace ml_task::cli
