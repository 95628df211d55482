#include <fmt/core.h>

#include <algorithm>

#include "cli/app/commands.hpp"
#include "util/json.hpp"
#include "util/unicode.hpp"

namespace ml_task::cli {
namespace {

using enum Checkup::Result;

constexpr auto result_names = std::to_array<Named<Checkup::Result>>(
    {{Good, "ok"}, {Warning, "warning"}, {Bad, "failed"}, {Skipped, "skipped"}});

std::string describe(const Checkup& checkup, Palette palette) {
  constexpr auto styles = std::to_array({Style::Green, Style::Yellow, Style::Red, Style::Dim});
  const std::string indent(22, ' ');
  return fmt::format("{} {:<12} {}\n{}",
                     palette.paint(styles.at(static_cast<std::size_t>(checkup.result)),
                                   fmt::format("{:<8}", name_of(result_names, checkup.result))),
                     checkup.name, replace_all(printable(checkup.detail), "\n", '\n' + indent),
                     checkup.fix.empty()
                         ? ""
                         : fmt::format("{}{} {}\n", indent, palette.paint(Style::Cyan, "fix:"),
                                       replace_all(printable(checkup.fix), "\n", '\n' + indent)));
}

ExitStatus run_doctor(const Arguments& /*arguments*/, Context& context) {
  const std::vector<Checkup> checkups =
      context.backend({.disable_retries = true}).account().examine(context.profile().default_queue);
  Json rows = Json::array();
  std::string text;
  for (const Checkup& checkup : checkups) {
    rows.push_back({{"Check", checkup.name},
                    {"Result", name_of(result_names, checkup.result)},
                    {"Detail", checkup.detail},
                    {"Fix", checkup.fix}});
    text += describe(checkup, context.terminal().output_palette());
  }
  context.wants_json() ? print_json(rows) : Terminal::print(text);
  const auto first_failure = std::ranges::find(checkups, Bad, &Checkup::result);
  if (first_failure == checkups.end()) {
    return ExitStatus::Done;
  }
  return first_failure->name == "endpoint" ? ExitStatus::Unavailable : ExitStatus::Configuration;
}

}  // namespace

Command doctor_command() {
  return {.name = "doctor",
          .summary = "Check the set-up, and say how to fix what is wrong",
          .details =
              "It checks the proxy, CA bundle, endpoint, clock, credentials, queue, bucket and\n"
              "log topic, and changes nothing. The exit status is 5 if the endpoint cannot be\n"
              "reached, and 4 for any other failure.",
          .examples = {"ml_task doctor", "ml_task doctor --profile prod -o json"},
          .run = run_doctor};
}

}  // namespace ml_task::cli
