#pragma once

#include "cli/app/context.hpp"
#include "resources/queue_facts.hpp"

// The list of sizes that `flavors` and `queue options` print.

namespace ml_task::cli {

enum class ShapeKind : std::uint8_t { Flavor, Offer };

/// Returns the options `--gpus` and `--family`.
Options shape_filter_options();
/// Prints the shapes that pass those options, the smallest of each family first.
void print_shapes(const Shapes& shapes, ShapeKind kind, const Arguments& arguments,
                  const Context& context);

}  // namespace ml_task::cli
