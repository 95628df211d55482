#pragma once

#include "resources/queue_facts.hpp"
#include "util/json.hpp"

// Maps a task to and from the fields of CreateJob and GetJob. A setting that has no field is left
// out here: reserved_entry.hpp keeps it, and review.hpp warns of it.

namespace ml_task::volc {

/// The API's names for frameworks. One that is not here is sent as `Custom`.
inline constexpr auto wire_frameworks = std::to_array<Named<Framework>>({
    {Framework::Custom, "Custom"},
    {Framework::PyTorchDDP, "PyTorch"},
    {Framework::TensorFlowPS, "TensorFlow"},
    {Framework::MPI, "MPI"},
    {Framework::Horovod, "MPI"},
    {Framework::Ray, "Ray"},
});

/// The API needs a mount path for TensorBoard's storage, and a task file does not.
inline constexpr const char* default_tensorboard_path = "/tensorboard_logs";

/// Returns the body of CreateJob. `queue` supplies the zones and the type of card, which a task
/// file does not say.
Json task_to_wire(const Task& task, const QueueFacts& queue);
/// Returns whether the API knows that check of `DiagOptions`.
bool has_wire_form(const Diagnosis& diagnosis);

/// Returns the task in a result of GetJob. Its description and variables are as on the wire, with
/// the marker and the reserved entry.
Task task_from_wire(JsonView job);
std::vector<Role> roles_from_wire(JsonView resource_config);

/// Returns the paths of the settings in `job` that a submit of `task` would not send.
Strings settings_left_out(JsonView job, const Task& task);

}  // namespace ml_task::volc
