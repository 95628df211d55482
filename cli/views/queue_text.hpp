#pragma once

#include "cli/app/context.hpp"
#include "cli/views/table.hpp"
#include "flows/account/queues.hpp"

// Queues, for people and as JSON.

namespace ml_task::cli {

Json amounts_json(const Amounts& amounts);
Json queue_json(const QueueFacts& queue);
Json queue_json(const QueueFacts& queue, const QueueJobs& occupants);

Table queue_table(const std::vector<QueueFacts>& queues);
/// Returns the queue's quota, its idle machines and its tasks.
std::string queue_text(const QueueFacts& queue, const QueueJobs& occupants, Palette palette);

}  // namespace ml_task::cli
