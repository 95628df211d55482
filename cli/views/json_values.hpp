#pragma once

#include <cstdint>
#include <optional>

#include "util/json.hpp"

// Numbers that may be absent, as JSON.

namespace ml_task::cli {

inline Json number_or_null(const std::optional<std::int64_t>& number) {
  return number ? Json(*number) : Json();
}

inline Json number_or_null(const std::optional<double>& number) {
  return number ? json_number(*number) : Json();
}

}  // namespace ml_task::cli
