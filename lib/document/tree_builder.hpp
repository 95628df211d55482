#pragma once

#include "document/node.hpp"

namespace ml_task {

/// The source's one document, with aliases and merge keys expanded. Throws SyntaxError.
Node build_tree(const SourcePtr& source);

}  // namespace ml_task
