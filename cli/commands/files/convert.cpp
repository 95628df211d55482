#include <fmt/core.h>

#include "cli/app/commands.hpp"
#include "cli/options/saved_facts.hpp"
#include "document/diff.hpp"
#include "document/edit.hpp"
#include "resources/conversion.hpp"
#include "task/rewrite.hpp"
#include "util/json.hpp"
#include "util/shown_text.hpp"
#include "util/unicode.hpp"

namespace ml_task::cli {
namespace {

class Converter {
 public:
  Converter(const Arguments& arguments, Context& context)
      : arguments_(arguments),
        context_(context),
        saved_(arguments),
        to_flavor_(arguments.choice("to", {"spec", "flavor"}) == "flavor") {}

  /// Returns the diff, which is empty if there is nothing to change.
  std::string convert(const std::string& path, Strings& changes) {
    const TaskFile file(read_source(path));
    if (file.diagnostics().has_errors()) {
      context_.terminal().show(file.diagnostics());
      throw Error(ErrorKind::Invalid, "it is not valid");
    }
    const Task& task = file.task();
    if (std::ranges::none_of(
            task.roles, [&](const Role& role) { return (role.spec() != nullptr) == to_flavor_; })) {
      return "";
    }
    if (!to_flavor_ && context_.backend().abilities().needs_named_flavors(task)) {
      context_.terminal().note(
          path + " is skipped: it is private, or has a framework that needs named flavors");
      return "";
    }
    const Verdict verdict = (to_flavor_ ? to_flavors : to_flexible)(task, queue_for(task));
    for (const Finding& finding : verdict.findings) {
      changes.push_back(finding.message);
      finding.severity == Severity::Note
          ? context_.terminal().note(fmt::format("{}: {}", path, finding.message))
          : context_.terminal().show(file.locate({finding}));
    }
    const std::vector<Edit> edits = edits_for_resources(file, verdict.task);
    if (!edits.empty() && arguments_.flag("write")) {
      save_edited(path, file.source(), apply_edits(file.source(), edits));
    }
    return edits.empty() ? "" : unified_diff(file.source(), edits);
  }

 private:
  QueueFacts queue_for(Task task) {
    if (arguments_.text("queue")) {
      task.queue_id.clear();
      task.queue_name.clear();
    }
    const std::string fallback =
        arguments_.text("queue").value_or(context_.profile().default_queue);
    const std::string key =
        fmt::format("{} {} {}", task.queue_id, task.queue_name, task.preemptible);
    if (!read_.contains(key)) {
      read_[key] =
          saved_.is_given()
              ? saved_.for_task(task, fallback)
              : context_.backend().capacity().read_queue(task, fallback, Detail::Allowlist).facts;
    }
    const QueueFacts& queue = read_[key];
    if (!queue.flavors || (!to_flavor_ && !queue.offers)) {
      throw Error(ErrorKind::Configuration, "its queue's sizes cannot be read",
                  "name a queue with `--queue`");
    }
    if (!to_flavor_ && queue.allowlist() == Allowlist::NotListed) {
      throw Error(ErrorKind::Refused,
                  "this account is not on the allowlist for flexible resources, so it could not "
                  "submit the result",
                  "ask Volcengine to add it");
    }
    return queue;
  }

  /// Every byte that is not edited stays, so the file must be in a form that can be written back.
  static void save_edited(const std::string& path, const SourcePtr& source,
                          const std::string& text) {
    const std::string bytes = path == "-" ? "" : read_file(path).value_or("");
    if (!bytes.ends_with(source->text)) {
      throw Error(ErrorKind::Invalid,
                  "it is not a UTF-8 file with LF or CRLF line ends, or has just changed",
                  "save it as UTF-8, and try again");
    }
    replace_file(path, bytes.substr(0, bytes.size() - source->text.size()) + text, true);
  }

  const Arguments& arguments_;
  Context& context_;
  SavedFacts saved_;
  bool to_flavor_;
  std::map<std::string, QueueFacts> read_;
};

/// In a pipe it stays as it is, for `patch`.
std::string coloured(const std::string& diff, Palette palette) {
  if (!Terminal::output_width()) {
    return diff;
  }
  std::string text;
  for (const std::string& line :
       split(printable(replace_all(diff.substr(0, diff.size() - 1), "\r", "")), '\n')) {
    text +=
        palette.paint(line.starts_with('+') ? Style::Green
                                            : (line.starts_with('-') ? Style::Red : Style::Plain),
                      line) +
        '\n';
  }
  return text;
}

ExitStatus run_convert(const Arguments& arguments, Context& context) {
  if (arguments.operands().empty() || (arguments.flag("write") && arguments.flag("check"))) {
    throw arguments.usage_error(arguments.operands().empty()
                                    ? "`convert` needs a task file"
                                    : "`--check` changes nothing, so it cannot go with `--write`");
  }
  Converter converter(arguments, context);
  std::optional<ExitStatus> failure;
  bool has_changes = false;
  Json rows = Json::array();
  for (const std::string& path : arguments.operands()) {
    try {
      Strings changes;
      const std::string diff = converter.convert(path, changes);
      has_changes = has_changes || !diff.empty();
      rows.push_back(
          {{"File", path}, {"Changed", !diff.empty()}, {"Roles", changes}, {"Diff", diff}});
      if (!context.wants_json() && !diff.empty()) {
        Terminal::print(arguments.flag("write")
                            ? printable_line(path) + ": converted\n"
                            : coloured(diff, context.terminal().output_palette()));
      }
    } catch (const Error& error) {
      context.terminal().error(Error(
          error.kind(), fmt::format("{} is left as it is: {}", path, error.what()), error.hint()));
      failure = exit_status_of(error.kind());
    }
  }
  if (context.wants_json()) {
    print_json(rows);
  } else if (!has_changes && !failure) {
    context.terminal().note("there is nothing to change");
  }
  return failure.value_or(has_changes && arguments.flag("check") ? ExitStatus::Refused
                                                                 : ExitStatus::Done);
}

}  // namespace

Command convert_command() {
  return {
      .name = "convert",
      .summary = "Rewrite named flavors in task files as flexible requests",
      .operands = "FILE…",
      .max_operands = any_number,
      .details = "It shows a diff, and what each role loses. Only those lines change.",
      .options = {{{"write"}, "", "Change the files"},
                  {{"check"}, "", "Exit 3 if a file would change"},
                  {{"to"},
                   "spec|flavor",
                   "`flavor` goes back, for an account that is not on the allowlist"},
                  {{"queue", "q"}, "QUEUE", "Convert for this queue, in place of each file's own"},
                  SavedFacts::option()},
      .examples = {"ml_task convert task.yaml", "ml_task convert --write jobs/*.yaml",
                   "ml_task convert --check --queue-facts gpu-queue.json jobs/*.yaml"},
      .run = run_convert};
}

}  // namespace ml_task::cli
