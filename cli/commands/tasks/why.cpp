#include <fmt/core.h>

#include <algorithm>

#include "backend/server_clock.hpp"
#include "cli/app/commands.hpp"
#include "cli/options/task_ids.hpp"
#include "cli/views/job_text.hpp"
#include "flows/explain.hpp"
#include "util/json.hpp"
#include "util/shown_text.hpp"
#include "util/unicode.hpp"

namespace ml_task::cli {
namespace {

std::string section(const char* title, const Strings& items, const char* bullet, Palette palette) {
  std::string text;
  for (const std::string& item : items) {
    text += fmt::format("  {}{}\n", bullet, replace_all(printable(item), "\n", "\n    "));
  }
  return items.empty() ? "" : fmt::format("\n{}\n{}", palette.paint(Style::Bold, title), text);
}

ExitStatus run_why(const Arguments& arguments, Context& context) {
  const std::string id = only_task_id(arguments);
  const auto [job, said, inferred] = explain(id, context.backend());
  Strings texts;
  Strings commands;
  Json inferences = Json::array();
  for (const Inference& inference : inferred) {
    texts.push_back(inference.text);
    inferences.push_back({{"Code", inference.code}, {"Message", inference.text}});
    for (const std::string& words : inference.commands) {
      if (const std::string command = context.command_line(words);
          std::ranges::count(commands, command) == 0) {
        commands.push_back(command);
      }
    }
  }
  if (context.wants_json()) {
    print_json({{"Id", job.id},
                {"Status", job.progress.status_word()},
                {"PlatformSays", said},
                {"Inferred", inferences},
                {"Next", commands}});
    return ExitStatus::Done;
  }
  const Palette palette = context.terminal().output_palette();
  const Cell status = status_cell(job.progress);
  const bool is_waiting = job.progress.status <= Status::Queue && job.created;
  Terminal::print(fmt::format("{} {}: {}{}\n", printable_line(job.id), printable_line(job.name),
                              palette.paint(status.style, printable_line(status.text)),
                              is_waiting ? " for " + format_duration(std::max(
                                                         server_now() - *job.created, Duration()))
                                         : "") +
                  section("The platform says:", said, "- ", palette) +
                  section("ml_task infers:", texts, "- ", palette) +
                  section("Try next:", commands, "", palette));
  return ExitStatus::Done;
}

}  // namespace

Command why_command() {
  return {.name = "why",
          .summary = "Explain why a task waits, or why it ended as it did",
          .operands = "ID",
          .max_operands = 1,
          .options = {id_option({"i", "t"})},
          .examples = {"ml_task why t-20250102030405-abcde"},
          .run = run_why};
}

}  // namespace ml_task::cli
