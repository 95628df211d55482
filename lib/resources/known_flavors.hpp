#pragma once

#include "resources/queue_facts.hpp"
#include "task/finding.hpp"

// A built-in table of named flavors, for use without a network.

namespace ml_task {

/// Returns the flavors whose sizes the vendor's pages or several users state. The platform has many
/// more, so a flavor that is missing here may still exist.
const Shapes& known_flavors();

/// Returns up to three flavors whose ids are spelt like `id`, the closest first.
Strings similar_flavors(const std::string& id, const Shapes& flavors);

/// Returns a note for each flavor that looks like a typo of a known one.
Findings check_flavor_spelling(const Task& task);

}  // namespace ml_task
