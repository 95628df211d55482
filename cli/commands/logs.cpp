#include <fmt/core.h>

#include "cli/commands/commands.hpp"
#include "cli/reporter.hpp"
#include "cli/task_ids.hpp"
#include "cli/time_option.hpp"
#include "flows/read_logs.hpp"

namespace ml_task::cli {
namespace {

constexpr std::size_t usual_lines = 500;
constexpr const char* only_log_file = "stdout&stderr";

/// Nothing for all of them.
std::optional<std::size_t> lines_wanted(const Arguments& arguments) {
  if (arguments.text("lines") == "all" || (!arguments.text("lines") && arguments.flag("follow"))) {
    return std::nullopt;
  }
  return arguments.count("lines").value_or(usual_lines);
}

LogForm log_form(const Arguments& arguments, const Context& context) {
  // VOLC_DEFAULT_OUTPUT does not count, because scripts that set it read logs as text.
  if (context.wants_json() && arguments.text("output")) {
    return LogForm::JsonLines;
  }
  return arguments.flag("timestamp") ? LogForm::Stamped : LogForm::Plain;
}

ExitStatus run(const Arguments& arguments, Context& context) {
  const std::string id = only_task_id(arguments);
  const bool from_start = arguments.flag("reverse");
  const std::optional<std::size_t> lines = lines_wanted(arguments);
  LogQuery query{.newest = from_start ? std::nullopt : lines,
                 .from = read_time_option(arguments, "start-time"),
                 .until = read_time_option(arguments, "end-time"),
                 .search = arguments.text("content").value_or("")};
  if (arguments.text("log-file").value_or(only_log_file) != only_log_file) {
    throw Error(ErrorKind::Invalid,
                fmt::format("the only log that can be read is `{}`", only_log_file),
                "have the task print the file, or write it to a mounted storage");
  }
  Backend& backend = context.backend();
  const Job job = backend.jobs().status({id}).front();
  query.instance = choose_instance(job, arguments.text("instance").value_or(""));
  if (arguments.flag("list")) {
    Terminal::print(
        fmt::format(fmt::runtime(context.wants_json() ? "[\"{}\"]\n" : "{}\n"), only_log_file));
    return ExitStatus::Done;
  }
  Reporter reporter(context.terminal(), log_form(arguments, context));
  if (arguments.flag("follow")) {
    reporter.status_changed(follow_log(job, query, backend, reporter));
    return ExitStatus::Done;
  }
  read_log(job, query, from_start ? lines : std::nullopt, backend.logs(), reporter);
  if (!reporter.has_shown_lines()) {
    context.terminal().note(fmt::format("no lines from {}; the task's status is {}",
                                        query.instance.text(), job.progress.status_word()));
  }
  return ExitStatus::Done;
}

}  // namespace

Command logs_command() {
  return {
      .name = "logs",
      .summary = "Print or follow an instance's log",
      .operands = "ID",
      .most_operands = 1,
      .details =
          "It prints the newest 500 lines; with `-f`, the whole log as it grows. With\n`-o json`, "
          "each line is a JSON object.",
      .options = {id_option({"t"}),
                  {{"instance", "i"}, "NAME", "Such as `worker_0`; the leading instance if absent"},
                  {{"follow", "f"}, "", "Keep printing until the task has ended"},
                  {{"lines", "l"}, "N", "How many lines, or `all`"},
                  {{"reverse", "r"}, "", "The oldest lines instead of the newest"},
                  {{"content", "c"}, "QUERY", "Only lines that match, in the log service's syntax"},
                  {{"timestamp"}, "", "Start each line with its time"},
                  {{"start-time"},
                   "TIME",
                   "From this time, as in `2026-07-09 10:00:00`, or this long ago, as in `2h`"},
                  {{"end-time"}, "TIME", "Up to this time"},
                  {{"list"}, "", ""},
                  {{"log-file"}, "NAME", ""}},
      .examples = {"ml_task logs -f t-20250102030405-abcde",
                   "ml_task logs -t t-20250102030405-abcde -i worker_1 -l 50",
                   "ml_task logs t-20250102030405-abcde -l all -c loss"},
      .run = run};
}

}  // namespace ml_task::cli
