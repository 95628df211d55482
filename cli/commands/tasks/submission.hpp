#pragma once

#include "cli/app/context.hpp"
#include "flows/send_once.hpp"
#include "flows/submit.hpp"
#include "task/task_file.hpp"

// What the commands that submit share: all that follows from having a task file.

namespace ml_task::cli {

Options submission_options();
/// What the profile says, and where records are kept.
SendOptions default_send_options(Context& context);

/// Shows what there is to say about the task, and throws if it must not be sent.
Preparation check_and_plan(TaskFile& file, const SubmitOptions& options, Backend& backend,
                           const Context& context);

/// Sends the plan once. Its code is uploaded first, unless the task turns out to exist.
std::string upload_and_send(const Preparation& preparation, SendOptions options,
                            const Arguments& arguments, Context& context, Events& events);

enum class IdStyle : std::uint8_t { Vendors, Bare };

ExitStatus submit_task(const SourcePtr& source, const Overrides& overrides,
                       const SubmitOptions& options, IdStyle style, const Arguments& arguments,
                       Context& context);

}  // namespace ml_task::cli
