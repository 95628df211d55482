// The commands about a sweep that has been started.

#include <fmt/core.h>

#include "cli/app/commands.hpp"
#include "cli/options/sweep_options.hpp"
#include "cli/views/listing.hpp"
#include "cli/views/sweep_text.hpp"
#include "document/emit.hpp"
#include "sweep/controller.hpp"
#include "sweep/results.hpp"
#include "task/writer.hpp"
#include "util/interrupt.hpp"
#include "util/json.hpp"

namespace ml_task::cli {
namespace {

using sweep::Sweep;

const std::string& sweep_name_in(const Arguments& arguments) {
  if (arguments.operands().empty()) {
    throw arguments.usage_error(
        fmt::format("`{}` needs the sweep's name", arguments.command().name));
  }
  return arguments.operands().front();
}

void require_trials(const Sweep& sweep, const Context& context) {
  if (sweep.trials().empty()) {
    throw Error(ErrorKind::NotFound, fmt::format("there is no sweep `{}`", sweep.name()),
                fmt::format("`{}` shows this profile's", context.command_line("sweep list")));
  }
}

/// A sweep for the commands that only read or cancel it. They never take the controller's lock, and
/// they work with a disk that cannot be written.
class KnownSweep {
 public:
  KnownSweep(const Arguments& arguments, Context& context)
      : sweep_(sweep_name_in(arguments)),
        finder_(journal_finder(context)),
        place_(finder_.find(sweep_.name())),
        journal_(place_.folder, sweep_) {
    if (place_.is_doubtful) {
      context.terminal().warning(
          "this account can see none of the tasks in this sweep's journal\n  either they have been "
          "deleted, or the sweep is another account's");
    }
    journal_.read_into(sweep_);
  }

  Sweep& sweep() { return sweep_; }
  sweep::Journal& journal() { return journal_; }

  /// Keeps what has been learned for the next time, if that is possible.
  void save() {
    try {
      if (!place_.is_doubtful) {
        finder_.claim(sweep_.name(), place_);
        journal_.save_if_unchanged();
      }
    } catch (const Error&) {
      return;  // it can all be learned again
    }
  }

 private:
  Sweep sweep_;
  sweep::JournalFinder finder_;
  sweep::JournalPlace place_;
  sweep::Journal journal_;
};

struct Reading {
  Sweep sweep;
  bool has_controller = false;
};

/// The journal, brought up to date from the back end.
Reading read_sweep(const Arguments& arguments, Context& context) {
  KnownSweep known(arguments, context);
  Sweep& sweep = known.sweep();
  sweep::Definition asked;
  read_metric_options(arguments, asked);
  if (const std::optional<sweep::Metric> metric = asked.metric(sweep.metric())) {
    sweep.set_metric(*metric);
  }
  SweepView view(context.terminal(), true);
  sweep::Tracker tracker(sweep, known.journal(), context.backend(), view, context.profile().settle);
  tracker.reconcile(false);
  require_trials(sweep, context);
  tracker.poll();
  if (sweep.tally().live == 0) {
    tracker.await_logs();  // the result will be taken for final
  }
  tracker.measure(true);
  // The journal's values are of its own metric.
  if (asked.metric_name.empty() && asked.metric_pattern.empty()) {
    known.save();
  }
  return {std::move(sweep), known.journal().is_locked()};
}

Json tally_json(const Sweep& sweep, bool has_controller) {
  const sweep::Tally tally = sweep.tally();
  return {{"Name", sweep.name()},
          {"HasController", has_controller},
          {"Trials", tally.trials},
          {"Pending", tally.pending},
          {"Live", tally.live},
          {"Succeeded", tally.succeeded},
          {"StoppedEarly", tally.stopped_early},
          {"Failed", tally.failed},
          {"Killed", tally.killed},
          {"GpuHours", tally.gpu_hours},
          {"Best", sweep.best() == nullptr ? Json() : Json(sweep.best()->name)}};
}

void print_trials(const Sweep& sweep, const std::vector<const sweep::Trial*>& trials,
                  const Context& context) {
  Terminal::print(trial_table(sweep, trials)
                      .render(context.terminal().output_palette(), Terminal::output_width()));
}

ExitStatus show_sweep_status(const Arguments& arguments, Context& context) {
  const auto [sweep, has_controller] = read_sweep(arguments, context);
  if (context.wants_json()) {
    print_json(tally_json(sweep, has_controller));
    sweep::require_whole_logs(sweep);
    return ExitStatus::Done;
  }
  std::vector<const sweep::Trial*> trials = sweep.ranking();
  std::erase_if(trials, [](const sweep::Trial* trial) {
    return trial->attempt.phase != sweep::Phase::Live && !trial->has_failed();
  });
  if (!trials.empty()) {
    print_trials(sweep, trials, context);
  }
  Terminal::print(summary_text(sweep));
  if (!has_controller && sweep.tally().pending > 0) {
    context.terminal().note(
        "nothing on this machine is submitting the pending trials; run `sweep run` again to carry "
        "on");
  }
  sweep::require_whole_logs(sweep);
  return ExitStatus::Done;
}

void print_best(const Sweep& sweep, Context& context) {
  sweep::require_whole_logs(sweep);
  if (sweep.best() == nullptr) {
    throw Error(ErrorKind::NotFound, "no trial has a score to win with",
                sweep.metric() ? "" : "add `--metric NAME`");
  }
  const Node task =
      to_document(context.backend().jobs().describe({sweep.best()->attempt.id}).front().task);
  context.wants_json() ? print_json(to_json(task)) : Terminal::print(to_yaml(task));
}

ExitStatus show_sweep_results(const Arguments& arguments, Context& context) {
  const Sweep sweep = read_sweep(arguments, context).sweep;
  if (const std::optional<std::string> path = arguments.text("html")) {
    replace_file(*path, sweep::results_page(sweep), true);
    context.terminal().progress("Wrote " + *path);
  }
  if (arguments.flag("best")) {
    print_best(sweep, context);
  } else if (context.wants_json()) {
    print_json(sweep::results_json(sweep));
  } else if (context.format() == "csv") {
    Terminal::print(sweep::results_csv(sweep));
  } else {
    print_trials(sweep, sweep.ranking(), context);
  }
  if (const sweep::Tally tally = sweep.tally(); tally.pending + tally.live > 0) {
    context.terminal().note("the sweep is not over; " + progress_text(sweep));
  }
  sweep::require_whole_logs(sweep);
  return ExitStatus::Done;
}

/// Tells the sweep's controller to stop, if it has one. Returns the failure if it cannot be told.
std::optional<Error> tell_controller(const sweep::Journal& journal) {
  try {
    if (journal.is_locked()) {
      journal.request_cancel();
    }
  } catch (const Error& error) {
    return Error(error.kind(),
                 fmt::format("the live trials are cancelled, but the process that runs the sweep "
                             "could not be told, and may submit more\n  {}",
                             error.what()),
                 "end that process, and then run this command again");
  }
  return std::nullopt;
}

void await_controller(const sweep::Journal& journal, const Context& context) {
  const Time give_up_at = now() + std::chrono::minutes(1);
  while (journal.is_locked()) {
    if (now() > give_up_at) {
      context.terminal().warning(
          "the process that runs the sweep has been told to stop, and has not ended yet");
      return;
    }
    pause_for(Duration(20));
  }
}

void cancel_trials(KnownSweep& known, Context& context) {
  SweepView view(context.terminal(), true);
  sweep::Tracker tracker(known.sweep(), known.journal(), context.backend(), view,
                         context.profile().settle);
  sweep::cancel_sweep(known.sweep(), tracker);
  tracker.poll();
}

ExitStatus run_sweep_cancel(const Arguments& arguments, Context& context) {
  KnownSweep known(arguments, context);
  const bool has_controller = known.journal().is_locked();
  const std::optional<Error> untold = tell_controller(known.journal());
  if (has_controller && !untold) {
    // The controller may be in a slow request, so the stops do not wait for it.
    Strings ids;
    for (const sweep::Trial* const trial : known.sweep().in_phase(sweep::Phase::Live)) {
      ids.push_back(trial->attempt.id);
    }
    context.backend().jobs().stop(ids, {});
    await_controller(known.journal(), context);
    known.journal().read_into(known.sweep());
  }
  cancel_trials(known, context);
  if (untold) {
    throw Error(*untold);
  }
  require_trials(known.sweep(), context);
  known.save();
  context.wants_json() ? print_json(tally_json(known.sweep(), known.journal().is_locked()))
                       : Terminal::print("cancel success\n");
  return ExitStatus::Done;
}

ExitStatus list_sweeps(const Arguments& /*arguments*/, Context& context) {
  Table table({"NAME", "CONTROLLER", "AS LAST SEEN"}, 2);
  Json rows = Json::array();
  for (const auto& [name, folder] : journal_finder(context).list()) {
    Sweep sweep(name);
    sweep::Journal journal(folder, sweep);
    journal.read_into(sweep);
    rows.push_back(tally_json(sweep, journal.is_locked()));
    table.add_row({{name}, {journal.is_locked() ? "running" : "none"}, {progress_text(sweep)}});
  }
  print_listing(table, rows, context);
  return ExitStatus::Done;
}

}  // namespace

Command sweep_status_command() {
  return {.name = "sweep status",
          .summary = "Show how far a sweep has come, and its live and failed trials",
          .operands = "NAME",
          .max_operands = 1,
          .options = metric_options(),
          .examples = {"ml_task sweep status lr"},
          .run = show_sweep_status};
}

Command sweep_results_command() {
  return {
      .name = "sweep results",
      .summary = "List a sweep's trials, best first",
      .operands = "NAME",
      .max_operands = 1,
      .details = "`-o csv` is safe to open in a spreadsheet.",
      .options = Options{{{"best"}, "", "Print the winner's task file instead"},
                         {{"html"}, "FILE", "Also write a page with charts and a sortable table"}} +
                 metric_options(),
      .more_formats = {"csv"},
      .examples = {"ml_task sweep results lr --html lr.html",
                   "ml_task sweep results lr --metric val_loss --use best -o csv",
                   "ml_task sweep results lr --best"},
      .run = show_sweep_results};
}

Command sweep_cancel_command() {
  return {.name = "sweep cancel",
          .summary = "Stop a sweep, and cancel its live trials",
          .operands = "NAME",
          .max_operands = 1,
          .examples = {"ml_task sweep cancel lr"},
          .run = run_sweep_cancel};
}

Command sweep_list_command() {
  return {.name = "sweep list",
          .summary = "List the profile's sweeps that this machine has a journal of",
          .examples = {"ml_task sweep list"},
          .run = list_sweeps};
}

}  // namespace ml_task::cli
