#pragma once

#include <string>
#include <vector>

#include "document/diagnostic.hpp"

namespace ml_task {

/// What apply_edits() would do, as a unified diff of one hunk. It suits edits that are close
/// together.
std::string unified_diff(const SourcePtr& source, const std::vector<Edit>& edits);

}  // namespace ml_task
