#pragma once

#include "resources/queue_facts.hpp"
#include "util/json.hpp"

// A task in the fields of CreateJob and GetJob. What has no field is left out here: see
// reserved_entry.hpp and review.hpp.

namespace ml_task::volc {

/// `queue` supplies what a task file does not say: zones, and the type of card.
Json task_to_wire(const Task& task, const QueueFacts& queue);
/// The description and the variables are as on the wire, marker and reserved entry included.
Task task_from_wire(JsonView job);
std::vector<Role> roles_from_wire(JsonView resource_config);

/// The paths of the settings in `job` that submitting `task` would not send.
Strings settings_left_out(JsonView job, const Task& task);

bool has_wire_form(const Diagnosis& diagnosis);

}  // namespace ml_task::volc
