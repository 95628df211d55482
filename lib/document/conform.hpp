#pragma once

#include "document/diagnostic.hpp"
#include "document/key.hpp"
#include "document/node.hpp"

namespace ml_task {

/// Checks a document against its key table and reports every departure. It also tidies the tree,
/// so that binding it to a model needs no checks: keys and choices take the table's spelling,
/// sizes become GiB, unknown and repeated keys go, and wrong values become Rejected.
void conform(Node& document, const Key& table, Diagnostics& diagnostics);

}  // namespace ml_task
