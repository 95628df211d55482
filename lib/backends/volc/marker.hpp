#pragma once

#include <optional>
#include <string>

#include "backend/submit_key.hpp"

// The platform has no idempotency token, and its listings leave out a job's variables. So the
// submit key is stored at the end of the description, as the marker `[ml_task:1:KEY:TASK]`. The 1
// is the version of this format.

namespace ml_task::volc {

/// Returns the description with the marker. It is shortened if the platform's limit requires that.
std::string add_marker(const std::string& description, const SubmitKey& key);

struct MarkedDescription {
  std::string text;
  std::optional<SubmitKey> key;
};

/// Undoes add_marker(). A description that does not end in a valid marker comes back whole.
MarkedDescription split_marker(const std::string& description);

}  // namespace ml_task::volc
