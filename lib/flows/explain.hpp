#pragma once

#include <string>
#include <vector>

#include "backend/backend.hpp"

namespace ml_task {

/// Something that we conclude, and that the back end did not say.
struct Inference {
  std::string code;  ///< stable, for scripts
  std::string text;
  Strings commands;  ///< to try next, each without the program's name
};

struct Explanation {
  Job job;
  Strings said;  ///< by the back end, in its own words
  std::vector<Inference> inferred;
};

/// Why a task waits, or why it has ended as it has.
Explanation explain(const std::string& id, Backend& backend);

/// Whether a waiting task seems held up only by having been submitted with named flavors before the
/// account had flexible resources.
bool is_stuck_on_flavors(const Job& job, const QueueFacts& queue);

}  // namespace ml_task
