#include <fmt/core.h>

#include "cli/commands/commands.hpp"
#include "cli/task_ids.hpp"
#include "document/emit.hpp"
#include "task/secrets.hpp"
#include "task/writer.hpp"
#include "util/json.hpp"

namespace ml_task::cli {
namespace {

/// An earlier export may have been edited since, so a file that differs is kept.
void save(const Path& path, const std::string& yaml, const Terminal& terminal) {
  if (const std::optional<std::string> earlier = read_file(path); earlier && earlier != yaml) {
    Path backup = path.string() + ".bak";
    for (int number = 2; path_exists(backup); ++number) {
      backup = fmt::format("{}.bak{}", path.native(), number);
    }
    replace_file(backup, *earlier);
    terminal.warning(fmt::format("the earlier {} was different, and is kept as {}", path.native(),
                                 backup.native()));
  }
  replace_file(path, yaml);
}

ExitStatus run(const Arguments& arguments, Context& context) {
  if (arguments.flag("code")) {
    throw Error(ErrorKind::Invalid, "this version of ml_task cannot download a task's code",
                "leave out `--code` to export the task file");
  }
  const std::string id = only_task_id(arguments);
  const JobDetails details = context.backend().jobs().describe({id}).front();
  const Node document = to_document(details.task);
  if (!details.left_out.empty()) {
    context.terminal().warning("a task file has no key for these settings, so they are left out: " +
                               join(details.left_out, ", "));
  }
  for (const Finding& placeholder : find_placeholders(details.task, Severity::Note)) {
    context.terminal().note(fmt::format("{}; {}", placeholder.message, placeholder.help));
  }
  if (arguments.flag("stdout")) {
    context.wants_json() ? print_json(to_json(document)) : Terminal::print(to_yaml(document));
    return ExitStatus::Done;
  }
  const std::string name = replace_all(id, "/", "_") + ".yaml";
  save(name, to_yaml(document), context.terminal());
  context.wants_json() ? print_json({{"Id", id}, {"File", name}}) : Terminal::print(name + '\n');
  return ExitStatus::Done;
}

}  // namespace

Command export_command() {
  return {.name = "export",
          .summary = "Write a task back out as a task file",
          .operands = "ID",
          .most_operands = 1,
          .details =
              "It writes ID.yaml in the current folder, and prints that name. Secrets become\n"
              "placeholders, which `submit --secret-env NAME` fills.",
          .options = {id_option({"t", "i"}),
                      {{"stdout"}, "", "Print the task file instead"},
                      {{"config"}, "", ""},
                      {{"code"}, "", ""},
                      {{"tos_end_point"}, "URL", ""}},
          .examples = {"ml_task export t-20250102030405-abcde",
                       "ml_task export t-20250102030405-abcde --stdout | ml_task submit -c -"},
          .run = run};
}

}  // namespace ml_task::cli
