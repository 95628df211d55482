#pragma once

#include "document/node.hpp"

// Runs yaml-cpp over a source, and again after a repair if it refuses something harmless. It
// refuses the tab on the empty line of "a: 1\n\t\n", and the vendor's own sample has such lines.

namespace ml_task {

/// Returns the source's one document, with aliases and merge keys expanded. The source must be
/// UTF-8, and be indented with spaces. Throws SyntaxError.
Node read_yaml(const SourcePtr& source);

}  // namespace ml_task
