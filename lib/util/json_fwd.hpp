#pragma once

#include <nlohmann/json_fwd.hpp>

// Declares Json. Headers include this file, because util/json.hpp is slow to compile.

namespace ml_task {

/// Keeps an object's members in the order in which they were written.
using Json = nlohmann::ordered_json;

}  // namespace ml_task
