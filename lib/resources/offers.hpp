#pragma once

#include <optional>
#include <vector>

#include "resources/queue_facts.hpp"

// Searches among a queue's offers and flavors. An offer is a combination of cores, memory and GPUs
// that the platform lists; nothing here invents one.

namespace ml_task {

/// Returns whether `large` has at least the cores, memory and GPUs of `small`.
bool covers(const ResourceSpec& large, const ResourceSpec& small);

/// Returns the size of one instance of the role, or nothing if its flavor is unknown.
std::optional<Shape> shape_of(const Role& role, const QueueFacts& queue);

/// Returns the offer that is exactly `spec`, or null. If `spec` has no family, any CPU family does.
const Shape* find_offer(const ResourceSpec& spec, const QueueFacts& queue);

/// Returns up to three offers that are most like `spec` and fit the quota, the best first. They
/// have GPUs if and only if `spec` has.
std::vector<ResourceSpec> nearest_offers(const ResourceSpec& spec, const QueueFacts& queue);

/// Returns the largest offer of the flavor's family and GPU count that does not exceed the flavor,
/// and that keeps at least half its CPU and memory. A CPU flavor may change family if its own has
/// no such offer.
std::optional<ResourceSpec> convert_flavor(const Shape& flavor, const QueueFacts& queue);

/// Returns up to three of the smallest named flavors that cover `spec` and fit the quota.
Shapes covering_flavors(const ResourceSpec& spec, const QueueFacts& queue);

/// Returns the spec as one line of a task file.
std::string spec_to_paste(const ResourceSpec& spec);

struct ShapeFilter {
  std::optional<std::int64_t> gpus;
  std::string family;  ///< with or without its `ml.`; empty for any
};

/// Returns the shapes that pass the filter, sorted by GPU type, family and then size.
Shapes filter_shapes(Shapes shapes, const ShapeFilter& filter);

}  // namespace ml_task
