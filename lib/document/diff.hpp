#pragma once

#include <string>
#include <vector>

#include "document/diagnostic.hpp"

// Shows edits to a file before they are made.

namespace ml_task {

/// Returns what apply_edits() would change, as a unified diff. The diff has only one hunk, so it
/// suits edits that are close together.
std::string unified_diff(const SourcePtr& source, const std::vector<Edit>& edits);

}  // namespace ml_task
