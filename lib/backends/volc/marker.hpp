#pragma once

#include <optional>
#include <string>

#include "backend/submit_key.hpp"

// The platform has no idempotency token, and its listings leave out a job's variables. So the
// submit key rides at the end of the description, as `[ml_task:1:KEY:TASK]`, where 1 is the
// version of this format.

namespace ml_task::volc {

/// Shortens the description if the platform's limit leaves no room for the marker.
std::string add_marker(const std::string& description, const SubmitKey& key);

struct MarkedDescription {
  std::string text;
  std::optional<SubmitKey> key;
};

MarkedDescription split_marker(const std::string& description);

}  // namespace ml_task::volc
