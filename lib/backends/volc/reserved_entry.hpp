#pragma once

#include "backend/submit_key.hpp"
#include "resources/queue_facts.hpp"
#include "util/json.hpp"

// Settings that the API has no field for travel in the variable ML_TASK_SETTINGS, so that `get`
// and `export` return them on any machine. It holds `{"Version":1,"Settings":{...}}`, with the
// settings under their keys in the task file.

namespace ml_task::volc {

/// The body of CreateJob or, if uses_older_api(), of CreateCustomTask. It has the marker, and the
/// entry if anything would not read back.
Json make_create_request(Task task, const QueueFacts& queue, const SubmitKey& key);

/// The task of a GetJob result, with the entry applied and the marker removed. What it cannot
/// account for is added to `left_out`.
Task read_task(JsonView job, Strings& left_out);

}  // namespace ml_task::volc
