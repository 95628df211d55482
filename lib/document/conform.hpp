#pragma once

#include "document/diagnostic.hpp"
#include "document/key.hpp"
#include "document/node.hpp"

// Checks a document against its key table.

namespace ml_task {

/// What conform() does about a key that the table does not have.
enum class UnknownKeys {
  Warn,    ///< It warns that the key is ignored.
  Refuse,  ///< It reports an error. Use this where a misspelt limit would mean no limit.
};

/// Reports each way in which the document differs from the table. It also normalises the tree, so
/// that binding it to a model needs no checks: keys and choices take the table's spelling, sizes
/// become GiB, unknown and repeated keys are removed, and wrong values become Rejected.
void conform(Node& document, const Key& table, Diagnostics& diagnostics,
             UnknownKeys unknown_keys = UnknownKeys::Warn);

}  // namespace ml_task
