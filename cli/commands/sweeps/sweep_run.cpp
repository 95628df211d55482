#include <fmt/core.h>

#include "cli/app/commands.hpp"
#include "cli/options/code_options.hpp"
#include "cli/options/sweep_options.hpp"
#include "cli/options/task_options.hpp"
#include "cli/views/json_values.hpp"
#include "cli/views/sweep_text.hpp"
#include "shell/quoting.hpp"
#include "sweep/controller.hpp"
#include "sweep/results.hpp"
#include "util/interrupt.hpp"
#include "util/json.hpp"

namespace ml_task::cli {
namespace {

using sweep::Sweep;
using sweep::Trial;

constexpr std::size_t max_rows = 20;

void check_detaching(const sweep::Limits& limits, const Abilities& abilities) {
  Strings unenforced;
  for (const auto& [is_set, what] :
       {std::pair(limits.max_live && !abilities.caps_batches, "the cap on live trials"),
        {limits.max_gpu_hours.has_value(), "the budget"},
        {limits.halving.has_value(), "early stopping"},
        {limits.fails_fast, "failing fast"}}) {
    if (is_set) {
      unenforced.emplace_back(what);
    }
  }
  if (!unenforced.empty()) {
    throw Error(ErrorKind::Invalid,
                "with `--detach`, nothing would be left to enforce " + join(unenforced, " or "),
                "leave one or the other out; tmux or nohup keeps a sweep running without you");
  }
}

void define_trials(Sweep& sweep, std::vector<sweep::Point> points) {
  for (Trial& trial : sweep.trials()) {
    trial.is_wanted = false;
  }
  for (sweep::Point& point : points) {
    Trial& trial = sweep.trial(sweep::trial_name(sweep.name(), point));
    trial.parameters = std::move(point);
    trial.is_wanted = true;
  }
}

void check_survey(const sweep::Survey& survey, const sweep::Limits& limits,
                  const Terminal& terminal) {
  for (const std::string& name : survey.unused_parameters) {
    terminal.warning(
        fmt::format("nothing seems to use the parameter `{0}`, so its trials may all be the same\n "
                    " write `${{{0}}}` in the task, or read the variable `{0}` in the program",
                    name));
  }
  if (limits.max_gpu_hours && !survey.are_sizes_known) {
    throw Error(ErrorKind::Refused,
                "the budget cannot be kept, because the size of the task's flavor is not known",
                "use a `ResourceSpec`, or leave out `--no-check`");
  }
}

void print_dry_run(const Sweep& sweep, const sweep::Survey& survey, const Context& context) {
  std::vector<const Trial*> trials = sweep.ranking();
  std::erase_if(trials, [](const Trial* trial) { return !trial->is_wanted; });
  if (context.wants_json()) {
    print_json({{"DryRun", true},
                {"Trials", sweep::results_json(sweep)},
                {"GPUs", json_number(survey.gpus)},
                {"CostPerHour", number_or_null(survey.hourly_cost)},
                {"MaxGpuHours", number_or_null(survey.greatest_gpu_hours)},
                {"MaxCost", number_or_null(survey.greatest_cost)},
                // Scripts may still read the older names of those two.
                {"MostGpuHours", number_or_null(survey.greatest_gpu_hours)},
                {"MostCost", number_or_null(survey.greatest_cost)}});
    return;
  }
  const std::size_t shown =
      Terminal::output_width() ? std::min(trials.size(), 2 * max_rows) : trials.size();
  Table table({"TRIAL", "GPUS", "STATUS", "PARAMETERS"}, 3);
  for (std::size_t i = 0; i < shown; ++i) {
    table.add_row({{trials[i]->name},
                   {format_number(trials[i]->gpus)},
                   {trials[i]->status_word()},
                   {parameters_text(*trials[i])}});
  }
  const std::string unbounded = "no limit, since the task has no `ActiveDeadlineSeconds`";
  Table totals({});
  totals.add_field("Trials:",
                   fmt::format("{}, of which {} to submit", trials.size(), sweep.tally().pending));
  totals.add_field("GPUs:", fmt::format("{} in all", format_number(survey.gpus)));
  totals.add_field("GPU hours:", survey.greatest_gpu_hours
                                     ? "at most " + format_number(*survey.greatest_gpu_hours)
                                     : unbounded);
  totals.add_field(
      "Cost:",
      !survey.hourly_cost
          ? "not known"
          : fmt::format("{:.2f} for an hour of every trial, at list prices\n{}",
                        *survey.hourly_cost,
                        survey.greatest_cost ? fmt::format("at most {:.2f}", *survey.greatest_cost)
                                             : unbounded));
  const Palette palette = context.terminal().output_palette();
  Terminal::print(
      fmt::format("{}{}\n{}", table.render(palette, Terminal::output_width()),
                  shown < trials.size() ? fmt::format("and {} more\n", trials.size() - shown) : "",
                  totals.render(palette)));
  context.terminal().note("this was a dry run, and nothing was created");
}

/// Finds the caller's journal of the sweep. Unless it is a dry run, it locks the journal too.
sweep::Journal open_journal(const Sweep& sweep, bool is_dry, Context& context) {
  sweep::JournalFinder finder = journal_finder(context);
  const sweep::JournalPlace place = finder.find(sweep.name());
  sweep::Journal journal(place.folder, sweep);
  if (place.is_doubtful) {
    const std::string own_folder = shell_quote(finder.own_folder().native());
    throw Error(ErrorKind::Invalid,
                fmt::format("this home has a journal of sweep `{}`, but this account can see none "
                            "of its tasks\n  either they have been deleted, or the sweep is "
                            "another account's; nothing was submitted",
                            sweep.name()),
                fmt::format("give this sweep another name; or, to carry on from that journal, "
                            "run:\nmkdir -p {0} && mv {1} {0}",
                            own_folder, shell_quote(journal.path().native())));
  }
  if (is_dry) {
    return journal;
  }
  // Another account may have taken the name while this one waited for the lock.
  if (!journal.try_lock(Seconds(2)) || finder.find(sweep.name()).folder != place.folder) {
    throw Error(ErrorKind::Other,
                fmt::format("sweep `{}` is already running in another process", sweep.name()),
                fmt::format("`{}` shows how far it has come",
                            context.command_line("sweep status " + sweep.name())));
  }
  finder.claim(sweep.name(), place);
  return journal;
}

/// Reports a failure and never throws it, so that the cause of the exit is not lost.
void cancel_on_exit(Sweep& sweep, sweep::Tracker& tracker, const Context& context) {
  const InterruptsHeld held;
  try {
    const std::size_t count = sweep::cancel_sweep(sweep, tracker);
    context.terminal().warning(count_of(static_cast<double>(count), "trial") + " cancelled");
  } catch (const Error& error) {
    context.terminal().error(
        Error(error.kind(),
              fmt::format("not every trial could be cancelled, and some may still run\n  {}",
                          error.what()),
              context.command_line("sweep cancel " + sweep.name())));
  }
}

/// Cancels the live trials of a run that ends early, or says how to get back to them.
void leave_sweep(Sweep& sweep, sweep::Tracker& tracker, sweep::Journal& journal,
                 const Arguments& arguments, const Context& context) {
  if (arguments.flag("cancel-on-exit")) {
    journal.ignore_write_failures();
    cancel_on_exit(sweep, tracker, context);
    return;
  }
  context.terminal().warning(fmt::format(
      "nothing was cancelled; {}\n  to carry on: run the same command again\n  to stop:     {}",
      progress_text(sweep), context.command_line("sweep cancel " + sweep.name())));
}

/// Checks every trial, learns what earlier runs did, and uploads the code unless it is a dry run.
sweep::Survey prepare_sweep(Sweep& sweep, sweep::TrialTasks& tasks, sweep::Controller& controller,
                            const sweep::RunOptions& options, Context& context) {
  sweep::Survey survey =
      tasks.check_all(sweep, [&](const Diagnostics& found) { context.terminal().show(found); });
  check_survey(survey, options.limits, context.terminal());
  if (sweep.metric()) {
    context.backend().logs().check_access();
  }
  controller.resume();
  if (!options.is_dry) {
    for (const FrozenCode* const code : tasks.code_to_upload()) {
      Reporter uploads(context.terminal());
      upload_code(*code, context.backend().code(), uploads);
    }
  }
  return survey;
}

ExitStatus conclude(const Sweep& sweep, const std::optional<std::string>& reason_to_stop,
                    bool has_detached, const Context& context) {
  const Terminal& terminal = context.terminal();
  const sweep::Tally tally = sweep.tally_of_wanted();
  const std::size_t listed = sweep.tally().trials;
  std::vector<const Trial*> trials = sweep.ranking();
  trials.resize(std::min(trials.size(), max_rows));
  context.wants_json()
      ? print_json(sweep::results_json(sweep))
      : Terminal::print(
            trial_table(sweep, trials).render(terminal.output_palette(), Terminal::output_width()) +
            summary_text(sweep));
  if (listed > tally.trials) {
    terminal.note(
        fmt::format("the sweep also has {} from earlier runs; they are ranked too, but do not "
                    "decide the exit status",
                    count_of(static_cast<double>(listed - tally.trials), "trial")));
  }
  if (has_detached || listed > max_rows) {
    terminal.progress(
        "To see every trial: " + context.command_line("sweep results " + sweep.name()), Style::Dim);
  }
  sweep::require_whole_logs(sweep);
  if (sweep.metric() && !has_detached && sweep.best() == nullptr && tally.succeeded > 0) {
    terminal.warning(fmt::format(
        "no trial's log has a number for `{}`\n  `sweep results --metric NAME` looks for another",
        sweep.metric()->name));
  }
  if (tally.failed + tally.killed + tally.pending == 0 && !reason_to_stop) {
    return ExitStatus::Done;
  }
  terminal.error(Error(
      ErrorKind::Other,
      reason_to_stop ? "the sweep was cut short: " + *reason_to_stop : "not every trial succeeded",
      "`ml_task why ID` explains a trial, and `--retry-failed` runs those again that did not "
      "succeed"));
  return tally.failed > 0 ? ExitStatus::TaskFailed : ExitStatus::TaskKilled;
}

ExitStatus run_sweep(const Arguments& arguments, Context& context) {
  const sweep::Definition definition = read_definition(arguments, context);
  std::vector<sweep::Point> points = sweep::points_of(definition.space);
  Sweep sweep(definition.name);
  Backend& backend = context.backend(read_backend_options(arguments));
  sweep::RunOptions options{.limits = definition.limits,
                            .is_dry = arguments.flag("dry-run"),
                            .detaches = arguments.flag("detach"),
                            .retries_failed = arguments.flag("retry-failed"),
                            .accepts_changes = arguments.flag("accept-changes"),
                            .settle = context.profile().settle};
  if (options.detaches) {
    check_detaching(options.limits, backend.abilities());
  }
  sweep::Journal journal = open_journal(sweep, options.is_dry, context);
  journal.read_into(sweep);
  if (const std::optional<sweep::Metric> metric = definition.metric(sweep.metric())) {
    sweep.set_metric(*metric);
  }
  define_trials(sweep, std::move(points));

  sweep::TrialTasks tasks(sweep.name(), read_source(definition.task_file),
                          read_overrides(arguments, context.environment()),
                          read_submit_options(arguments, context), backend);
  SweepView view(context.terminal(), false);
  options.shows_live_metric = view.is_live();
  sweep::Controller controller(sweep, journal, tasks, backend, view, options);
  try {
    const sweep::Survey survey =
        prepare_sweep(sweep, tasks, controller, options, arguments, context);
    if (options.is_dry) {
      print_dry_run(sweep, survey, context);
      return ExitStatus::Done;
    }
  } catch (const Interrupted&) {
    // An earlier run's trials may be live. A mistake in the task is no reason to stop them.
    if (!options.is_dry && sweep.tally().live > 0) {
      leave_sweep(sweep, controller.tracker(), journal, arguments, context);
    }
    throw;
  }
  std::optional<std::string> reason_to_stop;
  try {
    reason_to_stop = controller.run();
  } catch (const std::exception&) {
    view.erase();
    leave_sweep(sweep, controller.tracker(), journal, arguments, context);
    throw;
  }
  view.erase();
  return conclude(sweep, reason_to_stop, options.detaches, context);
}

}  // namespace

Command sweep_run_command() {
  return {
      .name = "sweep run",
      .summary = "Run a task for many parameters; run it again to carry on",
      .operands = "FILE | -c TASK --name NAME --param NAME=VALUES…",
      .max_operands = 1,
      .details =
          "A parameter fills `${NAME}` in the task and is a variable of it, or sets the key that "
          "it is named\nafter. `ml_task schema sweep --markdown` lists a sweep file's keys.",
      .options =
          definition_options() +
          Options{{{"dry-run"},
                   "",
                   "Check every trial and show what they could cost, but create nothing"},
                  {{"detach"}, "", "Submit every trial, and return"},
                  {{"retry-failed"}, "", "Run those trials again that failed or were killed"},
                  {{"accept-changes"}, "", "Carry on although the task or its code has changed"},
                  {{"cancel-on-exit"}, "", "Cancel the live trials on a signal or an error"}} +
          check_options() + override_options(),
      .examples = {"ml_task sweep run sweep.yaml --dry-run",
                   "ml_task sweep run -c task.yaml --name lr --param lr=0.1,0.01 --param seed=1..5 "
                   "--metric val_acc",
                   "ml_task sweep run -c task.yaml --name wd --param 'wd=loguniform(1e-5,1e-2)' "
                   "--samples 20"},
      .run = run_sweep};
}

}  // namespace ml_task::cli
