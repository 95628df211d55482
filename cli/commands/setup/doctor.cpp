#include "flows/account/doctor.hpp"

#include <fmt/core.h>

#include "cli/app/commands.hpp"
#include "util/json.hpp"
#include "util/unicode.hpp"

namespace ml_task::cli {
namespace {

struct ResultText {
  const char* word;
  Style style;
};

/// These are in the order of Checkup::Result.
constexpr auto result_texts = std::to_array<ResultText>({{"ok", Style::Green},
                                                         {"warning", Style::Yellow},
                                                         {"failed", Style::Red},
                                                         {"skipped", Style::Dim}});

ResultText result_text(const Checkup& checkup) {
  return result_texts.at(static_cast<std::size_t>(checkup.result));
}

std::string checkup_text(const Checkup& checkup, Palette palette) {
  const std::string next_line = '\n' + std::string(22, ' ');
  const auto [word, style] = result_text(checkup);
  std::string text = fmt::format("{} {:<12} {}", palette.paint(style, fmt::format("{:<8}", word)),
                                 checkup.name, printable(checkup.detail));
  if (!checkup.fix.empty()) {
    text += fmt::format("\n{} {}", palette.paint(Style::Cyan, "fix:"), printable(checkup.fix));
  }
  return replace_all(text, "\n", next_line) + '\n';
}

ExitStatus run_doctor(const Arguments& /*arguments*/, Context& context) {
  Account& account = context.backend({.disable_retries = true}).account();
  const SetupReport report = examine_setup(account, context.profile().default_queue);
  Json rows = Json::array();
  std::string text;
  for (const Checkup& checkup : report.checkups) {
    rows.push_back({{"Check", checkup.name},
                    {"Result", result_text(checkup).word},
                    {"Detail", checkup.detail},
                    {"Fix", checkup.fix}});
    text += checkup_text(checkup, context.terminal().output_palette());
  }
  if (context.wants_json()) {
    print_json(rows);
  } else {
    Terminal::print(text);
  }
  return report.failure ? exit_status_of(*report.failure) : ExitStatus::Done;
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
