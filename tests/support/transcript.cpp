#include "tests/support/transcript.hpp"

#include <fmt/core.h>

#include "tests/support/mock_server.hpp"

namespace ml_task::test {
namespace {

struct TranscriptStep {
  std::string source;    ///< its lines as they were written, with the comments before it
  std::string command;   ///< empty for comments at the end of the file
  Strings placeholders;  ///< sed commands
};

Strings transcript_lines(const std::string& text) {
  Strings lines = split(text, '\n');
  if (lines.back().empty()) {
    lines.pop_back();
  }
  return lines;
}

std::vector<TranscriptStep> read_transcript_steps(const std::string& transcript) {
  std::vector<TranscriptStep> steps(1);
  for (const std::string& line : transcript_lines(transcript)) {
    const char mark = line.empty() ? '#' : line.front();
    if (std::string_view("|!=\\").find(mark) != std::string_view::npos) {
      continue;
    }
    if (mark != '>' && !steps.back().command.empty()) {
      steps.emplace_back();
    }
    TranscriptStep& step = steps.back();
    step.source += line + '\n';
    const std::string text = line.size() > 2 ? line.substr(2) : "";
    if (mark == '$') {
      step.command = text;
    } else if (mark == '>') {
      step.command += '\n' + text;
    } else if (mark == '~') {
      step.placeholders.push_back(text);
    } else if (mark != '#') {
      FAIL("this line of a transcript has no known mark: " << line);
    }
  }
  return steps;
}

std::string with_stream_mark(char mark, const std::string& output) {
  std::string marked;
  for (const std::string& line : transcript_lines(output)) {
    marked += fmt::format("{}{}{}\n", mark, line.empty() ? "" : " ", line);
  }
  if (!output.empty() && !output.ends_with('\n')) {
    marked += "\\ no line feed at the end\n";
  }
  return marked;
}

class TranscriptPlayer {
 public:
  TranscriptPlayer() : server_(user_, read_file(setup_ / "scenario.yaml").value()) {
    const Path files = setup_ / "home";
    for (const auto& entry : std::filesystem::recursive_directory_iterator(files)) {
      if (entry.is_regular_file()) {
        user_.write(entry.path().lexically_relative(files), read_file(entry.path()).value());
      }
    }
    user_.write(".ids.sh", "");
    user_.write(".ids.sed", "");
  }

  /// Returns the lines that show the step's result.
  std::string play(const TranscriptStep& step) {
    placeholders_ = placeholders_ + step.placeholders;
    if (step.command.empty()) {
      return "";
    }
    const std::string script = "source \"$1\"\n" + step.command;
    Result result = user_.start_program({"bash", "-c", script, "bash", setup_ / "steps.sh"}).wait();
    // The ids and times in a help text are examples, which do not vary.
    if (!step.command.ends_with("--help")) {
      result.out = with_placeholders(result.out);
      result.err = with_placeholders(result.err);
    }
    return fmt::format("{}{}= exit {}\n", with_stream_mark('|', result.out),
                       with_stream_mark('!', result.err), result.status);
  }

 private:
  std::string with_placeholders(std::string output) {
    if (output.empty()) {
      return output;
    }
    output = replace_all(output, std::filesystem::canonical(user_.home()).native(), "<home>");
    output = replace_all(output, user_.home().native(), "<home>");
    const Result sed =
        user_
            .start_program({"sed", "-E", "-f", ".ids.sed", "-f", setup_ / "placeholders.sed", "-e",
                            join(placeholders_, "\n")},
                           output)
            .wait();
    REQUIRE_MESSAGE(sed.status == 0, sed.err);
    return sed.out;
  }

  Path setup_ = source_path("tests/golden/setup");
  User user_;
  MockServer server_;
  Strings placeholders_;
};

}  // namespace

Strings transcript_commands(const std::string& transcript) {
  Strings commands;
  for (const TranscriptStep& step : read_transcript_steps(transcript)) {
    if (!step.command.empty()) {
      commands.push_back(step.command);
    }
  }
  return commands;
}

std::string play_transcript(const std::string& transcript) {
  TranscriptPlayer player;
  std::string played;
  for (const TranscriptStep& step : read_transcript_steps(transcript)) {
    played += step.source + player.play(step);
  }
  return played;
}

}  // namespace ml_task::test
