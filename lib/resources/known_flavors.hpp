#pragma once

#include "resources/queue_facts.hpp"
#include "task/finding.hpp"

namespace ml_task {

/// For use offline: the flavors whose sizes the vendor's pages or several users state. The platform
/// has many more, so one that is missing here proves nothing.
const Shapes& known_flavors();

/// The few flavors that `id` is most like, closest first.
Strings similar_flavors(const std::string& id, const Shapes& flavors);

/// A note for each flavor that looks like a slip for a known one.
Findings check_flavor_spelling(const Task& task);

}  // namespace ml_task
