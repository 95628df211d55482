#pragma once

#include <optional>

#include "resources/queue_facts.hpp"
#include "task/finding.hpp"

// Picks a size for a role from `--gpus`, `--cpu` and `--memory`.

namespace ml_task {

/// The minimum that each instance should have.
struct SizeRequest {
  std::optional<std::int64_t> gpus;
  std::optional<double> cpu;
  std::optional<double> memory_gib;

  [[nodiscard]] bool is_set() const { return gpus || cpu || memory_gib; }
};

/// Returns the smallest size that covers `request` and fits the queue's quota. It is an offer if
/// `is_flexible`, and otherwise a named flavor. It keeps the role's GPU count unless `request` has
/// one, and keeps the role's family if that family has such a size.
std::optional<Shape> smallest_cover(const SizeRequest& request, const Role& role, bool is_flexible,
                                    const QueueFacts& queue);

/// Returns the index of the task's only role, or else of the role `worker`. If there is neither, it
/// adds an error to `findings`.
std::optional<std::size_t> role_to_size(const Task& task, Findings& findings);

/// Gives the role of role_to_size() the size of smallest_cover(). Returns a note or an error.
Findings resize(Task& task, const SizeRequest& request, bool is_flexible, const QueueFacts& queue);

}  // namespace ml_task
