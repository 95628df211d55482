#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <span>
#include <thread>

#include "cli/app/commands.hpp"
#include "cli/options/saved_facts.hpp"
#include "cli/options/task_options.hpp"
#include "cli/views/file_report.hpp"
#include "resources/known_flavors.hpp"
#include "resources/rules.hpp"
#include "task/fix.hpp"
#include "task/secrets.hpp"
#include "task/strict.hpp"
#include "task/task_file.hpp"
#include "util/interrupt.hpp"
#include "util/json.hpp"

namespace ml_task::cli {
namespace {

class Validator {
 public:
  Validator(const Arguments& arguments, Context& context)
      : overrides_(read_overrides(arguments, context.environment())),
        options_(read_submit_options(arguments, context)),
        backend_(context.backend(read_backend_options(arguments))),
        saved_(arguments),
        is_online_(arguments.flag("online") || saved_.is_given()),
        is_strict_(arguments.flag("strict")),
        keeps_tasks_(context.wants_json()) {}

  FileReport check(const std::string& path) {
    FileReport report{.file = path};
    std::optional<TaskFile> file;
    try {
      file.emplace(read_source(path), overrides_);
    } catch (const Error& error) {
      report.diagnostics.add({.code = "unreadable", .message = error.what(), .help = error.hint()});
      return report;
    }
    if (file->is_readable()) {
      report.task = keeps_tasks_ ? std::optional(without_secrets(file->task())) : std::nullopt;
      report.is_refused = !check_task(*file);
    }
    report.diagnostics = is_strict_ ? strict_diagnostics(*file) : file->diagnostics();
    return report;
  }

  /// Offline, it shares many files out among the cores.
  std::vector<FileReport> check_all(std::span<const std::string> paths) {
    constexpr std::size_t fewest_for_a_thread = 8;
    constexpr std::size_t max_threads = 16;
    const std::size_t wanted =
        is_online_ ? 0 : std::min(paths.size() / fewest_for_a_thread, max_threads);
    const std::size_t threads =
        wanted > 1 ? std::min<std::size_t>(wanted, std::thread::hardware_concurrency()) : 1;
    std::vector<FileReport> reports(paths.size());
    std::atomic<std::size_t> next = 0;
    const auto work = [&] {
      for (std::size_t i = next++; i < paths.size(); i = next++) {
        throw_if_interrupted();
        reports[i] = check(paths[i]);
      }
    };
    std::vector<std::future<void>> helpers;
    while (helpers.size() + 1 < threads) {
      helpers.push_back(std::async(std::launch::async, work));
    }
    work();
    std::ranges::for_each(helpers, &std::future<void>::get);
    return reports;
  }

  /// How many files to check before any is reported.
  [[nodiscard]] std::size_t batch_size() const { return is_online_ ? 1 : 1024; }

 private:
  /// False if its queue refuses it.
  bool check_task(TaskFile& file) {
    const Task& task = file.task();
    file.report(find_placeholders(task, Severity::Warning));
    // Offline, a file is valid even if this profile's back end could not run it.
    Findings review = backend_.jobs().review(task);
    for (Finding& finding : review) {
      finding.severity =
          is_online_ ? finding.severity : std::min(finding.severity, Severity::Warning);
    }
    file.report(options_.check ? check_resources(task) : Findings());
    const bool is_sound = !file.diagnostics().has_errors();
    file.report(review);
    if (is_online_ && !file.diagnostics().has_errors()) {
      file.report(findings_of_queue(task));
    } else if (!is_online_) {
      file.report(check_flavor_spelling(task));
    }
    return !is_sound || !file.diagnostics().has_errors();
  }

  Findings findings_of_queue(const Task& task) {
    try {
      if (saved_.is_given()) {
        return apply_resource_rules(task, {saved_.for_task(task, options_.default_queue)},
                                    backend_.abilities(), options_)
            .findings;
      }
      return prepare_submit(task, backend_, options_).findings;
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::NotFound) {
        throw;
      }
      return {{Severity::Error, "unknown-queue",
               task.queue_name.empty() ? "ResourceQueueID" : "ResourceQueueName", error.what(),
               error.hint()}};
    }
  }

  Overrides overrides_;
  SubmitOptions options_;
  Backend& backend_;
  SavedFacts saved_;
  bool is_online_;  ///< or as good as
  bool is_strict_;
  bool keeps_tasks_;
};

/// A file that is saved as UTF-16 becomes UTF-8.
void fix_file(const std::string& path, const Terminal& terminal) {
  if (path == "-") {
    throw Error(ErrorKind::Invalid, "`--fix` changes files, so it cannot take standard input");
  }
  if (!std::filesystem::is_regular_file(path)) {
    return;
  }
  const FixedFile fixed = fix_task_file(read_source(path));
  if (!fixed.changes.empty()) {
    const std::string byte_order_mark = "\uFEFF";
    const bool has_mark = read_file(path, byte_order_mark.size()) == byte_order_mark;
    replace_file(path, (has_mark ? byte_order_mark : "") + fixed.text, true);
    terminal.progress(fmt::format("{}: fixed\n  {}", path, join(fixed.changes, "\n  ")),
                      Style::Green);
  }
}

ExitStatus run_validate(const Arguments& arguments, Context& context) {
  Strings paths = arguments.all("conf");
  paths.insert(paths.end(), arguments.operands().begin(), arguments.operands().end());
  if (paths.empty()) {
    throw arguments.usage_error("`validate` needs a task file");
  }
  Validator validator(arguments, context);
  ExitStatus status = ExitStatus::Done;
  Json reports = Json::array();
  std::string summaries;  // held back, so that a run of clean files takes one write
  const auto show = [&](const FileReport& report) {
    if (context.wants_json()) {
      reports.push_back(report_json(report));
    } else if (context.format() == "github") {
      Terminal::print(report_annotations(report));
    } else {
      if (!report.diagnostics.sorted().empty()) {
        Terminal::print(std::exchange(summaries, ""));
        context.terminal().show(report.diagnostics);
      }
      summaries += report_summary(report, context.terminal().output_palette());
    }
    if (report.diagnostics.has_errors() && status != ExitStatus::Invalid) {
      status = report.is_refused ? ExitStatus::Refused : ExitStatus::Invalid;
    }
  };
  for (std::span<const std::string> rest = paths; !rest.empty();) {
    const auto batch =
        rest.first(arguments.flag("fix") ? 1 : std::min(rest.size(), validator.batch_size()));
    if (arguments.flag("fix")) {
      fix_file(batch.front(), context.terminal());
    }
    std::ranges::for_each(validator.check_all(batch), show);
    Terminal::print(std::exchange(summaries, ""));
    rest = rest.subspan(batch.size());
  }
  if (context.wants_json()) {
    print_json(reports);
  }
  return status;
}

}  // namespace

Command validate_command() {
  return {
      .name = "validate",
      .summary = "Report every problem in task files",
      .operands = "FILE…",
      .max_operands = any_number,
      .details =
          "It needs no network and no credentials unless you add `--online`. `-` is\n"
          "standard input. The exit status is 2 if a file is not valid, and 3 if its queue\n"
          "would refuse it. `-o github` prints annotations for GitHub Actions.",
      .options =
          Options{
              {{"online"}, "", "Also check against the queue, as `submit` would"},
              SavedFacts::option(),
              {{"strict"}, "", "Count warnings as errors, except those added after version 0.1.0"},
              {{"fix"}, "", "Make the safe fixes first, keeping comments and layout"},
              {{"conf", "c"}, "FILE", "A file, in place of the operand"}} +
          check_options() + override_options(),
      .more_formats = {"github"},
      .examples = {"ml_task validate task.yaml", "ml_task validate --strict jobs/*.yaml",
                   "ml_task validate --online task.yaml --queue gpu"},
      .run = run_validate};
}

}  // namespace ml_task::cli
