#pragma once

#include "cli/app/context.hpp"
#include "cli/views/table.hpp"
#include "flows/submit.hpp"

// Queues and sizes, for people and as JSON.

namespace ml_task::cli {

/// Reads the queue that the first operand names, and shows what could not be read of it.
QueueFacts read_queue_operand(const Arguments& arguments, Detail detail, Context& context);

Json amounts_json(const Amounts& amounts);
Json queue_json(const QueueFacts& queue);

/// `--gpus` and `--family`.
Options shape_filter_options();
/// Prints those that pass the filter, smallest first.
void print_shapes(Shapes shapes, bool are_flavors, const Arguments& arguments,
                  const Context& context);

}  // namespace ml_task::cli
