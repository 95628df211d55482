#include "cli/commands/tasks/submission.hpp"

#include <fmt/core.h>

#include "cli/commands/tasks/waiting.hpp"
#include "cli/options/code_options.hpp"
#include "cli/options/task_options.hpp"
#include "cli/views/plan_text.hpp"
#include "config/locations.hpp"
#include "flows/send_once.hpp"
#include "task/secrets.hpp"
#include "task/task_file.hpp"
#include "util/json.hpp"
#include "util/unicode.hpp"

namespace ml_task::cli {
namespace {

constexpr const char* no_check_hint =
    "to let the platform decide, add `--no-check` (or `NoCheck: true` in the profile, or "
    "ML_TASK_NO_CHECK=1)";

/// If standard output fails, the id must still reach the user.
void announce(const std::string& id, bool is_new, IdStyle style, const Plan& plan,
              const Context& context) {
  try {
    if (context.wants_json()) {
      print_json({{"Id", id},
                  {"Name", plan.task.name},
                  {"ResourceQueueId", plan.task.queue_id},
                  {"Created", is_new}});
    } else if (style == IdStyle::Bare) {
      Terminal::print(printable(id) + '\n');
    } else {
      // The vendor's very words, which scripts match, blank line included.
      Terminal::print(fmt::format("创建任务成功,task_id={}\n\n", printable(id)));
    }
  } catch (const std::exception&) {
    Terminal::print_aside(
        fmt::format("task {} was created, but standard output cannot be written\n", printable(id)));
    throw;
  }
}

SendOptions read_send_options(const Arguments& arguments, Context& context) {
  SendOptions options = default_send_options(context);
  options.key = arguments.text("key");
  options.rerun_failed = arguments.flag("rerun-failed");
  options.resend = !arguments.flag("no-resend");
  if (options.key && trim(*options.key).empty()) {
    throw Error(ErrorKind::Invalid, "`--key` is empty",
                "in a script, check that its variable is set");
  }
  if (options.rerun_failed && !options.key) {
    throw arguments.usage_error("`--rerun-failed` needs a `--key`, to know which task to look at");
  }
  return options;
}

}  // namespace

Preparation check_and_plan(TaskFile& file, const SubmitOptions& options, Backend& backend,
                           const Context& context) {
  file.report(find_placeholders(file.task(), Severity::Error));
  const bool is_valid = !file.diagnostics().has_errors();
  if (file.is_readable()) {
    file.report(check_offline(file.task(), backend.jobs(), options));
  }
  context.terminal().show(file.diagnostics());
  if (file.diagnostics().has_errors()) {
    throw Error(is_valid ? ErrorKind::Refused : ErrorKind::Invalid, "nothing was submitted");
  }

  Preparation preparation = prepare_submit(file.task(), backend, options);
  context.terminal().show(file.locate(preparation.findings));
  if (!preparation.plan) {
    const bool would_not_help =
        std::ranges::any_of(preparation.findings, [](const Finding& finding) {
          return finding.severity == Severity::Error &&
                 (finding.code.starts_with("code-") || finding.code == "no-size");
        });
    throw Error(ErrorKind::Refused, "nothing was submitted", would_not_help ? "" : no_check_hint);
  }
  return preparation;
}

std::string upload_and_send(const Preparation& preparation, SendOptions options,
                            const Arguments& arguments, Context& context, Events& events) {
  options.before_sending = [&] {
    if (preparation.code) {
      upload(*preparation.code, arguments, context);
    }
  };
  options.earlier_task = preparation.earlier_task;
  return send_once(*preparation.plan, preparation.queue, options, context.backend(), events);
}

SendOptions default_send_options(Context& context) {
  const Profile& profile = context.profile();
  const Variables& environment = context.environment();
  const bool has_home =
      find_variable(environment, "HOME") || find_variable(environment, "XDG_STATE_HOME");
  return {.settle = profile.settle,
          .records = has_home ? state_directory(environment) / "submits" : Path(),
          .scope = scope_of(profile, environment)};
}

Options submission_options() {
  return Options{{{"dry-run"}, "", "Show the plan, its cost and the request, but create nothing"},
                 {{"wait"}, "", "Wait for the task; exit 10 if it fails and 11 if it is killed"},
                 {{"follow"}, "", "The same, and print its log"},
                 {{"all-instances"}, "", "Follow every instance's log"}} +
         waiting_options() +
         Options{{{"key"}, "KEY", "If a task was submitted with this key, take that one instead"},
                 {{"rerun-failed"},
                  "",
                  "With `--key`, start a new attempt if that task has failed or was killed"},
                 {{"no-resend"},
                  "",
                  "Exit 7 rather than send a create again that may have got through"}} +
         check_options() + override_options();
}

ExitStatus submit_task(const SourcePtr& source, const Overrides& overrides,
                       const SubmitOptions& options, IdStyle style, const Arguments& arguments,
                       Context& context) {
  Waiting waiting(arguments);
  const bool follows = arguments.flag("follow");
  const bool waits = follows || arguments.flag("wait");
  if ((waiting.is_bounded() && !waits) || (arguments.flag("all-instances") && !follows)) {
    throw arguments.usage_error(
        waits ? "`--all-instances` needs `--follow`"
              : "these options have no effect without `--wait` or `--follow`");
  }
  SendOptions sending = read_send_options(arguments, context);
  TaskFile file(source, overrides);
  SubmitOptions quick = options;
  quick.may_use_cache = !arguments.flag("dry-run");
  const Preparation preparation =
      check_and_plan(file, quick, context.backend(read_backend_options(arguments)), context);
  const Plan& plan = *preparation.plan;
  if (follows) {
    context.backend().logs().check_access();
    waiting.watch.log = {.all_instances = arguments.flag("all-instances")};
  }
  if (arguments.flag("dry-run")) {
    print_plan(file.task(), preparation, options, context);
    return ExitStatus::Done;
  }

  Reporter reporter(context.terminal(), {.with_instance = arguments.flag("all-instances"),
                                         .is_aside = context.wants_json()});
  sending.settles_after_signal = waiting.cancels_on_exit;
  sending.lock_timeout = waiting.shortest_timeout();
  sending.after_lock = [&](Duration waited) { waiting.watch.already_waited = waited; };
  std::exception_ptr unannounced;
  sending.announce = [&](const std::string& id, bool is_new) {
    try {
      announce(id, is_new, style, plan, context);
    } catch (const std::exception&) {
      if (!waiting.cancels_on_exit) {
        throw;
      }
      // The submit then counts as finished, so that the next one does not get a cancelled task.
      unannounced = std::current_exception();
    }
  };
  const std::string id = upload_and_send(preparation, sending, arguments, context, reporter);
  if (unannounced) {
    cancel_all({Job{.id = id}}, context, reporter);
    std::rethrow_exception(unannounced);
  }
  if (waits) {
    waiting.watch.are_new = true;
    return waiting.conclude(waiting.wait_for({id}, context, reporter), context);
  }
  if (Terminal::is_watched()) {
    context.terminal().progress("To follow it: " + context.command_line("logs -f " + id),
                                Style::Dim);
  }
  return ExitStatus::Done;
}

}  // namespace ml_task::cli
