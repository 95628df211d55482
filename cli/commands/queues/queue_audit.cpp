#include <fmt/core.h>

#include <algorithm>

#include "cli/app/commands.hpp"
#include "cli/commands/tasks/submission.hpp"
#include "cli/views/job_text.hpp"
#include "cli/views/queue_text.hpp"
#include "cli/views/reporter.hpp"
#include "flows/audit.hpp"
#include "flows/queues.hpp"
#include "task/task_file.hpp"
#include "util/json.hpp"
#include "util/unicode.hpp"

namespace ml_task::cli {
namespace {

using AuditFindings = std::vector<AuditFinding>;

struct CaveatText {
  Caveat caveat;
  const char* code;
  const char* title;
  const char* advice;
};

constexpr auto caveats = std::to_array<CaveatText>({
    {Caveat::Shrinks, "shrinks", "Requests that shrink",
     "`ml_task convert FILE` writes the new size into the file"},
    {Caveat::NoMatch, "no-match", "Flavors with no match in this queue",
     "choose a size from `ml_task queue options`, or use another queue"},
    {Caveat::OverQuota, "over-quota", "Over quota",
     "let work end, or ask the queue's administrator for more quota"},
    {Caveat::Stuck, "stuck", "Old-style tasks that wait although quota is free",
     "`--resubmit` replaces them with flexible copies"},
    {Caveat::NeverFits, "never-fits", "Too large ever to fit",
     "ask for less, or use a larger queue; cancel such a task"},
});

AuditFindings audit_files(const Strings& paths, const QueueFacts& queue, const Context& context) {
  AuditFindings found;
  for (const std::string& path : paths) {
    const TaskFile file(read_source(path));
    const Task& task = file.task();
    if (file.diagnostics().has_errors()) {
      context.terminal().show(file.diagnostics());
      throw Error(ErrorKind::Invalid, path + " is not valid, so it cannot be audited");
    }
    if (const std::string& own = task.queue_name.empty() ? task.queue_id : task.queue_name;
        !own.empty() && own != queue.id && own != queue.name) {
      context.terminal().note(fmt::format(
          "{} names the queue `{}`, and is audited as if it named this one", path, own));
    }
    std::ranges::copy(audit_task(path, task, queue), std::back_inserter(found));
  }
  return found;
}

std::string report_text(const AuditFindings& found, Palette palette) {
  Strings sections;
  for (const CaveatText& kind : caveats) {
    std::string text;
    for (const AuditFinding& finding : found) {
      text +=
          finding.caveat == kind.caveat
              ? "  " +
                    replace_all(printable(fmt::format("{}: {}", finding.subject, finding.detail)),
                                "\n", "\n  ") +
                    '\n'
              : "";
    }
    if (!text.empty()) {
      sections.push_back(fmt::format("{}\n{}  {} {}\n", palette.paint(Style::Bold, kind.title),
                                     text, palette.paint(Style::Cyan, "help:"), kind.advice));
    }
  }
  return sections.empty() ? "None of the caveats applies.\n" : join(sections, "\n");
}

/// Those that the user may replace, and has agreed to.
std::vector<Job> chosen_for_replacement(std::vector<Job> jobs, const AuditFindings& found,
                                        const Arguments& arguments, Context& context) {
  std::erase_if(jobs, [&](const Job& job) {
    const bool is_stuck = std::ranges::any_of(found, [&](const AuditFinding& finding) {
      return finding.caveat == Caveat::Stuck && finding.subject == job.id;
    });
    return !is_stuck ||
           (!arguments.flag("all-users") && !context.backend().account().caller().has_created(job));
  });
  if (jobs.empty()) {
    context.terminal().note(
        "no task of yours is stuck; `--all-users` replaces those of others too, as your own");
  } else if (!arguments.flag("yes")) {
    Terminal::print_aside('\n' + job_table(jobs).render(context.terminal().message_palette()));
    if (!Terminal::confirm(fmt::format("Replace {} with flexible copies?",
                                       count_of(static_cast<double>(jobs.size()), "task")))) {
      throw Error(ErrorKind::Other, "nothing was replaced",
                  "confirm on a terminal, or add `--yes`");
    }
  }
  return jobs;
}

ExitStatus replace(const std::vector<Job>& jobs, Json& replaced, Context& context) {
  ExitStatus status = ExitStatus::Done;
  Reporter reporter(context.terminal());
  for (const Job& job : jobs) {
    try {
      const std::string copy =
          replace_with_flexible(job.id, default_send_options(context), context.backend(), reporter);
      replaced.push_back({{"Id", job.id}, {"CopyId", copy}});
      Terminal::print(context.wants_json()
                          ? ""
                          : printable(fmt::format("{} is replaced by {}\n", job.id, copy)));
    } catch (const Error& error) {
      context.terminal().error(error);
      status = exit_status_of(error.kind());
    }
  }
  return status;
}

ExitStatus run_queue_audit(const Arguments& arguments, Context& context) {
  const QueueFacts queue = read_queue_operand(arguments, Detail::Allowlist, context);
  if (!queue.offers || !queue.flavors) {
    throw Error(ErrorKind::Configuration, "the queue's sizes cannot be read",
                "ask the account's administrator for this permission");
  }
  if (queue.allowlist() == Allowlist::NotListed) {
    context.terminal().note(
        "this account is not on the allowlist yet, so this is what would happen to its files if it "
        "were");
  }
  const Strings& operands = arguments.operands();
  AuditFindings found =
      audit_files({operands.begin() + (operands.empty() ? 0 : 1), operands.end()}, queue, context);
  const std::vector<Job> waiting = occupants_of(queue, context.backend().jobs()).waiting;
  std::ranges::copy(audit_queue(queue, waiting), std::back_inserter(found));
  Terminal::print(context.wants_json() ? ""
                                       : report_text(found, context.terminal().output_palette()));

  Json report{{"Findings", Json::array()}, {"Replaced", Json::array()}};
  for (const AuditFinding& finding : found) {
    report["Findings"].push_back(
        {{"Code", std::ranges::find(caveats, finding.caveat, &CaveatText::caveat)->code},
         {"Subject", finding.subject},
         {"Message", finding.detail}});
  }
  const ExitStatus status =
      arguments.flag("resubmit")
          ? replace(chosen_for_replacement(waiting, found, arguments, context), report["Replaced"],
                    context)
          : ExitStatus::Done;
  if (context.wants_json()) {
    print_json(report);
  }
  return status;
}

}  // namespace

Command queue_audit_command() {
  return {
      .name = "queue audit",
      .summary = "Report what the move to flexible resources breaks",
      .operands = "QUEUE [FILE…]",
      .max_operands = any_number,
      .details = "It looks at the queue, the tasks that wait in it, and any task files.",
      .options = {{{"resubmit"}, "", "Replace your stuck tasks with flexible copies, after asking"},
                  {{"all-users"}, "", "Replace other users' too"},
                  {{"yes", "y"}, "", "Do not ask"}},
      .modifying_switch = "resubmit",
      .examples = {"ml_task queue audit mixed jobs/*.yaml", "ml_task queue audit gpu --resubmit"},
      .run = run_queue_audit};
}

}  // namespace ml_task::cli
