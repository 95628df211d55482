#include <fcntl.h>
#include <fmt/core.h>

#include "cli/app/commands.hpp"
#include "cli/commands/tasks/waiting.hpp"
#include "cli/options/task_ids.hpp"
#include "cli/options/time_option.hpp"
#include "cli/views/reporter.hpp"
#include "flows/log_reader.hpp"
#include "util/interrupt.hpp"
#include "util/json.hpp"
#include "util/unicode.hpp"
#include "util/user_files.hpp"

namespace ml_task::cli {
namespace {

constexpr std::size_t default_lines = 500;
constexpr const char* only_log_file = "stdout&stderr";

/// Nothing for all of them.
std::optional<std::size_t> lines_wanted(const Arguments& arguments) {
  if (arguments.text("lines") == "all" ||
      (!arguments.text("lines") && (arguments.flag("follow") || arguments.text("download")))) {
    return std::nullopt;
  }
  return arguments.count("lines").value_or(default_lines);
}

LogWish read_wish(const Arguments& arguments) {
  if (arguments.text("log-file").value_or(only_log_file) != only_log_file) {
    throw Error(ErrorKind::Invalid,
                fmt::format("the only log that can be read is `{}`", only_log_file),
                "have the task print the file, or write it to a mounted storage");
  }
  const std::string instance = arguments.text("instance").value_or("");
  return {.instance = instance,
          .all_instances =
              arguments.flag("all-instances") || (arguments.text("download") && instance.empty()),
          .query = {.newest = arguments.flag("reverse") ? std::nullopt : lines_wanted(arguments),
                    .from = read_time_option(arguments, "start-time"),
                    .until = read_time_option(arguments, "end-time"),
                    .search = arguments.text("content").value_or("")}};
}

void print_log(const Job& job, const LogWish& wish, std::optional<std::size_t> most,
               Context& context, Reporter& reporter) {
  const auto print = [&](std::vector<LogLine> lines) {
    lines.resize(std::min(lines.size(), most.value_or(lines.size())));
    reporter.log_lines(lines);
    return !most || (*most -= lines.size()) > 0;
  };
  bool has_lines = false;
  try {
    has_lines =
        LogReader(job, wish.instances_of(job), wish.query, context.backend().logs()).drain(print);
  } catch (const PartialLog& partial) {
    print(partial.lines());
    throw;
  }
  if (!has_lines) {
    context.terminal().note("there are no lines; the task's status is " +
                            job.progress.status_word());
  }
}

/// The last lines of a task that has only just ended may still be on their way.
void await_last_lines(const Job& job, Logs& logs) {
  if (job.progress.has_ended()) {
    pause_for(time_until_log_is_whole(job.progress, logs.lag()));
  }
}

/// A file gets its name only when it is whole.
void download(const Job& job, const LogWish& wish, const Path& folder, const LogStyle& style,
              Context& context) {
  make_user_directories(folder);
  Strings files;
  for (const InstanceName& instance : wish.instances_of(job)) {
    const Path path =
        folder /
        replace_all(fmt::format("{}-{}-{}.log", job.id, instance.role, instance.index), "/", "_");
    const Path unfinished = path.string() + ".part";
    const Descriptor file = open_user_file(unfinished, O_WRONLY | O_CREAT | O_TRUNC);
    LogReader(job, {instance}, wish.query, context.backend().logs())
        .drain([&](const std::vector<LogLine>& lines) {
          write_all(file.get(), log_text(lines, style), unfinished.native());
          return true;
        });
    std::filesystem::rename(unfinished, path);
    files.push_back(path);
  }
  context.wants_json() ? print_json(files) : Terminal::print(printable(join(files, "\n")) + '\n');
}

ExitStatus run_logs(const Arguments& arguments, Context& context) {
  const std::string id = only_task_id(arguments);
  const LogWish wish = read_wish(arguments);
  const std::optional<std::string> folder = arguments.text("download");
  const bool gives_status = arguments.flag("exit-status");
  Waiting waiting(arguments);
  if (waiting.is_bounded() && !arguments.flag("follow")) {
    throw arguments.usage_error("these options have no effect without `--follow`");
  }
  // VOLC_DEFAULT_OUTPUT does not count, because scripts that set it read logs as text.
  Reporter reporter(context.terminal(),
                    {.as_json = context.wants_json() && arguments.text("output"),
                     .with_time = arguments.flag("timestamp"),
                     .with_instance = wish.all_instances});
  waiting.watch.follows_retries = gives_status;
  if (!folder) {
    waiting.watch.log = wish;
  }
  Backend& backend = context.backend();
  if (!backend.abilities().logs_have_times &&
      (wish.query.from || wish.query.until || arguments.flag("timestamp"))) {
    throw Error(ErrorKind::Invalid,
                "this back end's logs are plain files, whose lines have no times",
                "leave out `--timestamp`, `--start-time` and `--end-time`");
  }
  const Job job = (arguments.flag("follow") ? waiting.wait_for({id}, context, reporter)
                                            : backend.jobs().status({id}))
                      .front();
  if (arguments.flag("list")) {
    context.wants_json() ? print_json(Strings{only_log_file})
                         : Terminal::print(fmt::format("{}\n", only_log_file));
  } else if (folder) {
    await_last_lines(job, backend.logs());
    download(job, wish, *folder, {.with_time = arguments.flag("timestamp")}, context);
  } else if (!arguments.flag("follow")) {
    await_last_lines(job, backend.logs());
    print_log(job, wish, arguments.flag("reverse") ? lines_wanted(arguments) : std::nullopt,
              context, reporter);
  }
  if (gives_status && !job.progress.has_ended()) {
    throw Error(ErrorKind::TimedOut, "the task has not ended, so it has no exit status yet",
                "add `--follow` to wait for it");
  }
  return gives_status ? waiting.conclude({job}, context) : ExitStatus::Done;
}

}  // namespace

Command logs_command() {
  return {
      .name = "logs",
      .summary = "Print or follow an instance's log",
      .operands = "ID",
      .max_operands = 1,
      .details =
          "It prints the newest 500 lines; with `-f`, the whole log as it grows. With\n`-o json`, "
          "each line is a JSON object.",
      .options =
          Options{
              id_option({"t"}),
              {{"instance", "i"}, "NAME", "Such as `worker_0`; the leading instance if absent"},
              {{"follow", "f"}, "", "Keep printing until the task has ended"},
              {{"exit-status"},
               "",
               "Exit as `wait` would; with `-f`, go on through the task's retries"},
              {{"all-instances"}, "", "Every instance's lines, merged by time, each with its name"},
              {{"download"},
               "DIR",
               "Save each instance's whole log as a file there; with `-f`, once the task has "
               "ended"},
              {{"lines", "l"}, "N", "How many lines, or `all`"},
              {{"reverse", "r"}, "", "The oldest lines instead of the newest"},
              {{"content", "c"}, "QUERY", "Only lines that match, in the log service's syntax"},
              {{"timestamp"}, "", "Start each line with its time"},
              {{"start-time"},
               "TIME",
               "From this time, as in `2026-07-09 10:00:00`, or this long ago, as in `2h`"},
              {{"end-time"}, "TIME", "Up to this time"},
              {{"list"}, "", ""},
              {{"log-file"}, "NAME", ""}} +
          waiting_options(),
      .examples = {"ml_task logs -f t-20250102030405-abcde",
                   "ml_task logs -t t-20250102030405-abcde -i worker_1 -l 50",
                   "ml_task logs t-20250102030405-abcde -l all -c loss",
                   "ml_task logs t-20250102030405-abcde --download logs"},
      .run = run_logs};
}

}  // namespace ml_task::cli
