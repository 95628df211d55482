#pragma once

#include <optional>
#include <vector>

#include "resources/queue_facts.hpp"

// Searches among the combinations that a queue offers. They are data: nothing here computes one.

namespace ml_task {

/// Whether `large` has at least the cores, memory and GPUs of `small`.
bool covers(const ResourceSpec& large, const ResourceSpec& small);

/// One instance of the role; nothing for a flavor that the queue's facts lack.
std::optional<Shape> shape_of(const Role& role, const QueueFacts& queue);

/// The offer that is exactly `spec`. Without a family, any CPU family's will do.
const Shape* find_offer(const ResourceSpec& spec, const QueueFacts& queue);

/// The few offers most like `spec`, best first, as specs that would pass. GPUs are never traded
/// for none, nor the other way round.
std::vector<ResourceSpec> nearest_offers(const ResourceSpec& spec, const QueueFacts& queue);

/// What a named flavor becomes: the largest offer of its family and GPU count that does not exceed
/// it, and that keeps at least half its CPU and memory. A CPU flavor may change family if its own
/// has no such offer.
std::optional<ResourceSpec> convert_flavor(const Shape& flavor, const QueueFacts& queue);

/// The few smallest named flavors that give at least `spec`, and that fit the queue's quota.
Shapes covering_flavors(const ResourceSpec& spec, const QueueFacts& queue);

/// As one line of a task file.
std::string spec_to_paste(const ResourceSpec& spec);

}  // namespace ml_task
