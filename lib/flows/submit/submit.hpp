#pragma once

#include <string>

#include "flows/submit/prepare.hpp"
#include "flows/submit/send_once.hpp"

// A submit, in its two halves. A dry run stops after the first.

namespace ml_task {

/// Checks the file offline and then against its queue, and reports what it finds. The result has a
/// plan. Throws Error, of the kind Invalid or Refused, if the task must not be sent.
Preparation check_and_plan(TaskFile& file, const SubmitOptions& options, Backend& backend,
                           Events& events);

/// Throws Error, of the kind Refused, if the task would go over `options.max_gpus`. With a key,
/// only its own GPUs count, since the live tasks may include the key's.
void require_gpus_for_dry_run(const Preparation& preparation, const SendOptions& options,
                              Backend& backend);

/// Creates the plan's task, unless it exists already, and returns its id. The code is uploaded just
/// before the create, and after the caller's own `before_sending`. Throws as send_once() does.
std::string upload_and_send(const Preparation& preparation, SendOptions options, Backend& backend,
                            Events& events);

/// Returns whether the plan relied on a copy of the log, and the job was created without one. It
/// never throws Error.
bool lacks_its_log_copy(const Plan& plan, const std::string& id, Jobs& jobs);

}  // namespace ml_task
