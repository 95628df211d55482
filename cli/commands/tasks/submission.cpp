#include "cli/commands/tasks/submission.hpp"

#include <fmt/core.h>

#include "cli/commands/tasks/waiting.hpp"
#include "cli/options/code_options.hpp"
#include "cli/options/task_ids.hpp"
#include "cli/options/task_options.hpp"
#include "cli/views/plan_text.hpp"
#include "config/locations.hpp"
#include "flows/notify/notifier.hpp"
#include "flows/submit/predecessors.hpp"
#include "util/clock.hpp"
#include "util/json.hpp"
#include "util/unicode.hpp"

namespace ml_task::cli {
namespace {

/// Prints the task's id. If standard output fails, the id goes to standard error.
void announce(const std::string& id, bool is_new, IdStyle style, const Task& task,
              const Context& context) {
  try {
    if (context.wants_json()) {
      print_json({{"Id", id},
                  {"Name", task.name},
                  {"ResourceQueueId", task.queue_id},
                  {"Created", is_new}});
    } else if (style == IdStyle::Bare) {
      Terminal::print(printable(id) + '\n');
    } else {
      // The vendor's very words, which scripts match, blank line included.
      Terminal::print(fmt::format("创建任务成功,task_id={}\n\n", printable(id)));
    }
  } catch (const std::exception&) {
    Terminal::print_to_stderr(
        fmt::format("task {} was created, but standard output cannot be written\n", printable(id)),
        "created");
    throw;
  }
}

SendOptions read_send_options(const Arguments& arguments, Context& context) {
  SendOptions options = default_send_options(context);
  options.key = arguments.text("key");
  options.rerun_failed = arguments.flag("rerun-failed");
  options.resend = !arguments.flag("no-resend");
  if (options.key && trim(*options.key).empty()) {
    throw Error(ErrorKind::Invalid, "empty-value", "`--key` is empty",
                "in a script, check that its variable is set");
  }
  if (options.rerun_failed && !options.key) {
    throw arguments.usage_error("`--rerun-failed` needs a `--key`, to know which task to look at");
  }
  return options;
}

/// Reads the options about waiting. Returns nothing if the command is not to wait.
std::optional<Waiting> read_waiting(const Arguments& arguments) {
  Waiting waiting(arguments);
  const bool follows = arguments.flag("follow");
  const bool all_instances = arguments.flag("all-instances");
  if (!follows && !arguments.flag("wait")) {
    if (waiting.has_options() || all_instances) {
      throw arguments.usage_error("these options have no effect without `--wait` or `--follow`");
    }
    return std::nullopt;
  }
  if (all_instances && !follows) {
    throw arguments.usage_error("`--all-instances` needs `--follow`");
  }
  if (follows) {
    waiting.watch.log = {.all_instances = all_instances};
  }
  waiting.watch.are_new = true;
  return waiting;
}

/// Returns the words of `--after`, and then `more`.
Strings read_predecessors(const Arguments& arguments, const Strings& more) {
  Strings words;
  for (const Strings* const values : {&arguments.all("after"), &more}) {
    for (const std::string& value : *values) {
      for (const std::string& word : split(value, ',')) {
        if (trim(word).empty()) {
          throw Error(ErrorKind::Invalid, "empty-value", "a task of `--after` is empty",
                      "in a script, check that the submit before this succeeded");
        }
        words.emplace_back(trim(word));
      }
    }
  }
  return words;
}

Strings unfinished_among(const Strings& words, Context& context) {
  Strings ids;
  for (const std::string& word : words) {
    ids.push_back(task_id_of(word, context));
  }
  return unfinished_predecessors(ids, context.backend().jobs());
}

/// Makes the submit follow the tasks that the words stand for. They are looked up only once a task
/// is to be created, so that a key which has its task depends on none of them.
void follow_predecessors(const Strings& words, std::optional<Waiting>& waiting, Context& context,
                         Reporter& reporter, SendOptions& sending) {
  const auto ids = std::make_shared<Strings>();
  sending.before_sending = [=, &context] { *ids = unfinished_among(words, context); };
  sending.await_turn = [ids, &waiting, &context, &reporter] {
    const Instant began = steady_now();
    const std::optional<Duration> timeout = waiting ? waiting->shortest_timeout() : std::nullopt;
    Strings awaited = await_predecessors(*ids, timeout, context.backend(), reporter);
    if (waiting) {
      waiting->watch.already_waited += std::chrono::duration_cast<Duration>(steady_now() - began);
    }
    return awaited;
  };
}

/// Submits the task under the wait's time limits, and then waits for it.
ExitStatus send_and_wait(const Preparation& preparation, SendOptions sending, Waiting& waiting,
                         Context& context, Reporter& reporter) {
  sending.settles_after_signal = waiting.cancels_on_exit;
  sending.lock_timeout = waiting.shortest_timeout();
  sending.after_lock = [&](Duration waited) { waiting.watch.already_waited = waited; };
  std::exception_ptr print_failure;
  if (waiting.cancels_on_exit) {
    // If the id cannot be printed, the task is cancelled. The submit must count as finished first,
    // or the next one would find this task and take it.
    sending.announce = [&, print = sending.announce](const std::string& id, bool is_new) {
      try {
        print(id, is_new);
      } catch (const std::exception&) {
        print_failure = std::current_exception();
      }
    };
  }
  const std::string id = upload_and_send(preparation, sending, context.backend(), reporter);
  if (print_failure) {
    cancel_all({Job{.id = id}}, context, reporter);
    std::rethrow_exception(print_failure);
  }
  if (waiting.watch.log && lacks_its_log_copy(*preparation.plan, id, context.backend().jobs())) {
    context.terminal().warning("no-log",
                               "the task's log cannot be followed, so this only waits for it");
    waiting.watch.log.reset();
  }
  return waiting.conclude(waiting.wait_for({id}, context, reporter), context);
}

ExitStatus check_and_submit(const SourcePtr& source, const Overrides& overrides,
                            SubmitOptions options, IdStyle style, const Arguments& arguments,
                            Context& context, const Strings& after) {
  std::optional<Waiting> waiting = read_waiting(arguments);
  SendOptions sending = read_send_options(arguments, context);
  const bool is_dry_run = arguments.flag("dry-run");
  options.may_use_cache = !is_dry_run;
  options.requires_clean = arguments.flag("require-clean");
  options.needs_log = arguments.flag("follow");
  Backend& backend = context.backend(read_backend_options(arguments));
  Reporter reporter(context.terminal(), {.with_instance = arguments.flag("all-instances"),
                                         .to_stderr = context.wants_json()});

  TaskFile file(source, overrides);
  const Choice choice = choose_alternative(file, options, is_dry_run, backend, reporter);
  if (choice.number > 0) {
    file = file.with_alternative(choice.number);
  }
  Preparation preparation = check_and_plan(file, options, backend, reporter);
  if (notify::Notifier* const notifier = context.notifier()) {
    notifier->conceal_secrets_of(file.task());
  }
  if (is_dry_run) {
    if (!after.empty()) {
      Task task = preparation.plan->task;
      task.after = unfinished_among(after, context);
      preparation.plan = backend.jobs().plan(task, preparation.queue, preparation.plan->key);
    }
    require_gpus_for_dry_run(preparation, sending, backend);
    print_plan(file.task(), preparation, options, context, choice);
    return ExitStatus::Done;
  }

  sending.announce = [&](const std::string& id, bool is_new) {
    Task task = preparation.plan->task;
    if (!is_new && !choice.candidates.empty()) {
      task.queue_id =
          backend.jobs().get(id).queue_id;  // An earlier submit may have chosen otherwise.
    }
    announce(id, is_new, style, task, context);
  };
  if (!after.empty()) {
    follow_predecessors(after, waiting, context, reporter, sending);
  }
  if (waiting) {
    return send_and_wait(preparation, sending, *waiting, context, reporter);
  }
  const std::string id = upload_and_send(preparation, sending, backend, reporter);
  if (Terminal::is_stderr_terminal()) {
    context.terminal().progress("To follow it: " + context.command_line("logs -f " + id),
                                Style::Dim);
  }
  return ExitStatus::Done;
}

}  // namespace

SendOptions default_send_options(Context& context) {
  const Profile& profile = context.profile();
  const Variables& environment = context.environment();
  const bool has_home =
      find_variable(environment, "HOME") || find_variable(environment, "XDG_STATE_HOME");
  return {.settle = profile.settle,
          .max_gpus = profile.max_gpus,
          .records = has_home ? state_directory(environment) / "submits" : Path(),
          .recent = recent_submits_folder(environment),
          .scope = scope_of(profile, environment)};
}

Options submission_options() {
  return Options{{{"dry-run"}, "", "Show the plan, its cost and the request, but create nothing"},
                 {{"wait"}, "", "Wait for the task; exit 10 if it fails and 11 if it is killed"},
                 {{"follow"}, "", "The same, and print its log"},
                 {{"all-instances"}, "", "Follow every instance's log"}} +
         waiting_options() +
         Options{{{"after"}, "ID", "Start only once this task has succeeded; repeatable"},
                 {{"key"}, "KEY", "If a task was submitted with this key, take that one instead"},
                 {{"rerun-failed"},
                  "",
                  "With `--key`, start a new attempt if that task has failed or was killed"},
                 {{"no-resend"},
                  "",
                  "Exit 7 rather than send a create again that may have got through"},
                 require_clean_option()} +
         check_options() + override_options();
}

ExitStatus submit_task(const SourcePtr& source, const Overrides& overrides, SubmitOptions options,
                       IdStyle style, const Arguments& arguments, Context& context,
                       const Strings& more_after) {
  try {
    return check_and_submit(source, overrides, std::move(options), style, arguments, context,
                            read_predecessors(arguments, more_after));
  } catch (const PredecessorFailed& failure) {
    context.terminal().error(failure);
    return failure.has_failed() ? ExitStatus::TaskFailed : ExitStatus::TaskKilled;
  }
}

}  // namespace ml_task::cli
