#pragma once

#include <vector>

#include "backend/jobs.hpp"
#include "backends/volc/api.hpp"

// Submits tasks to Volcengine. One submit takes these steps:
//
// 1. make_plan() writes the request's body, and sends nothing. make_create_request() in
//    reserved_entry.hpp adds what ml_task keeps in a job, and wire_task.hpp maps the task's keys.
// 2. send_plans() wraps that body in a Call, and gives it to Api (api.hpp), which signs and sends
//    it. Api sends a create again only if the first one certainly had no effect.
// 3. outcome_of_create() tells from the reply whether the job exists.

namespace ml_task::volc {

/// Does what Jobs::plan promises.
Plan make_plan(const Task& task, const QueueFacts& queue, const SubmitKey& key);

/// Does what Jobs::send_all promises.
std::vector<SendOutcome> send_plans(Api& api, const std::vector<Plan>& plans);

/// Returns the call that creates the plan's job, in the version of the API that its task needs.
Call create_call(const Plan& plan);

/// Returns MaybeCreated unless the reply proves that a job was made, or that none was.
SendOutcome outcome_of_create(const Reply& reply);

}  // namespace ml_task::volc
