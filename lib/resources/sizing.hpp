#pragma once

#include <optional>

#include "resources/queue_facts.hpp"
#include "task/finding.hpp"

namespace ml_task {

/// The least that each instance should have.
struct SizeWish {
  std::optional<std::int64_t> gpus;
  std::optional<double> cpu;
  std::optional<double> memory_gib;

  [[nodiscard]] bool is_set() const { return gpus || cpu || memory_gib; }
};

/// The smallest offer, or else named flavor, that covers the wish and fits the queue's quota. It
/// keeps the role's GPU count unless the wish has one, and its family if that has such a size.
std::optional<Shape> smallest_cover(const SizeWish& wish, const Role& role, bool is_flexible,
                                    const QueueFacts& queue);

/// The task's only role, or else its workers. If it has neither, that is added to the findings.
std::optional<std::size_t> role_to_size(const Task& task, Findings& findings);

/// Gives that size to that role, and says so.
Findings resize(Task& task, const SizeWish& wish, bool is_flexible, const QueueFacts& queue);

}  // namespace ml_task
