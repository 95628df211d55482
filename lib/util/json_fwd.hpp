#pragma once

#include <nlohmann/json_fwd.hpp>

namespace ml_task {

/// Keeps members in the order written. Headers include this file; util/json.hpp is slow to compile.
using Json = nlohmann::ordered_json;

}  // namespace ml_task
