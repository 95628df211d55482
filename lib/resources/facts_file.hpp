#pragma once

#include <string>

#include "document/source.hpp"
#include "resources/queue_facts.hpp"

// What the resource rules need of a queue, as a file that a team can commit. It leaves out what
// changes by the minute, such as the quota in use.

namespace ml_task {

std::string to_facts_file(const QueueFacts& queue);
/// Throws Error if the source is not such a file.
QueueFacts from_facts_file(const SourcePtr& source);

}  // namespace ml_task
