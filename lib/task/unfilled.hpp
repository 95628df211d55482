#pragma once

#include "document/diagnostic.hpp"
#include "document/node.hpp"

// Finds the placeholders of a template that the user did not fill in.

namespace ml_task {

/// A template's variable where no shell would expand it is an error, and its value becomes
/// Rejected. Text that only looks like a sample draws a warning. Call it before conform().
void find_unfilled(Node& document, Diagnostics& diagnostics);

}  // namespace ml_task
