#pragma once

#include "backend/submit_key.hpp"
#include "resources/queue_facts.hpp"
#include "util/json.hpp"

// Writes a whole task into a request, and reads it back from a job.
//
// Settings that the API has no field for travel in the variable ML_TASK_SETTINGS, the "reserved
// entry", so that `get` and `export` return them on any machine. It holds
// `{"Version":1,"Settings":{...}}`, with the settings under their keys in the task file.

namespace ml_task::volc {

/// Returns the body of CreateJob or, if uses_older_api(), of CreateCustomTask. It adds to the task
/// the marker, the run's name and, where they are needed, the lines that unpack its code, the
/// runner and the reserved entry.
Json make_create_request(Task task, const QueueFacts& queue, const SubmitKey& key);

/// Returns the task in a result of GetJob, with those additions undone. It sets `left_out` to
/// the job's settings that the task does not have.
Task read_task(JsonView job, Strings& left_out);

}  // namespace ml_task::volc
