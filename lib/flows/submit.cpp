#include "flows/submit.hpp"

#include <algorithm>

#include "resources/file_systems.hpp"
#include "resources/rules.hpp"
#include "util/random.hpp"

namespace ml_task {
namespace {

Detail detail_needed(const Task& task, const SubmitOptions& options) {
  if (options.size.is_set()) {
    return Detail::Allowlist;
  }
  if (!options.check) {
    return Detail::Identity;
  }
  const bool is_flexible =
      std::ranges::any_of(task.roles, [](const Role& role) { return role.spec() != nullptr; });
  return is_flexible || options.convert ? Detail::Allowlist : Detail::Resources;
}

/// A role that is still to be sized can become a named flavor, if the task needs that.
Task as_it_may_be_sized(Task task, const SubmitOptions& options) {
  if (options.size.is_set() && task.roles.size() == 1) {
    task.roles.front().resources = NamedFlavor();
  }
  return task;
}

Conversion conversion_for(const Task& task, const Jobs& jobs, const SubmitOptions& options) {
  if (!options.convert) {
    return Conversion::None;
  }
  return jobs.needs_named_flavors(as_it_may_be_sized(task, options)) ? Conversion::Expect
                                                                     : Conversion::Make;
}

/// Returns where the code is, or will be.
std::string prepare_code(const Task& task, CodeStore& store, const SubmitOptions& options,
                         Preparation& preparation) {
  Findings& findings = preparation.findings;
  if (!store.is_location(task.code_path)) {
    const FrozenCode& code =
        preparation.code.emplace(freeze_code(task.code_path, options.code, store));
    for (const std::string& warning : code.snapshot.warnings) {
      findings.push_back({Severity::Warning, "code-left-out", "UserCodePath", warning});
    }
    append(findings, check_code_folder(task, &code.snapshot));
    return code.location;
  }
  if (store.hash_at(task.code_path)) {
    append(findings, check_code_folder(task, nullptr));
    if (!store.has(task.code_path)) {
      findings.push_back({Severity::Error, "code-missing", "UserCodePath",
                          "this upload is no longer in its bucket, or may not be read",
                          "give the local folder, to upload it again"});
    }
  }
  return task.code_path;
}

}  // namespace

Findings check_offline(const Task& task, const Jobs& jobs, const SubmitOptions& options) {
  Findings findings = jobs.review(as_it_may_be_sized(task, options));
  if (options.check) {
    append(findings, check_resources(task));
  }
  return findings;
}

CheckedTask apply_resource_rules(const Task& task, QueueReading queue, const Jobs& jobs,
                                 const SubmitOptions& options) {
  CheckedTask checked{
      .task = task, .queue = std::move(queue.facts), .findings = std::move(queue.findings)};
  const Conversion conversion = conversion_for(task, jobs, options);
  if (options.size.is_set()) {
    const bool is_flexible =
        conversion == Conversion::Make && checked.queue.allowlist == Allowlist::Listed;
    append(checked.findings, resize(checked.task, options.size, is_flexible, checked.queue));
  }
  if (options.check && !has_errors(checked.findings)) {
    Verdict verdict = check_resources(checked.task, checked.queue, conversion);
    checked.task = std::move(verdict.task);
    append(checked.findings, verdict.findings);
  }
  return checked;
}

CheckedTask check_against_queue(const Task& task, Backend& backend, const SubmitOptions& options) {
  CheckedTask checked = apply_resource_rules(
      task,
      backend.capacity().read_queue(task, options.default_queue, detail_needed(task, options)),
      backend.jobs(), options);
  append(checked.findings, fill_in_file_systems(checked.task, checked.queue));
  return checked;
}

Preparation prepare_submit(const Task& given, Backend& backend, const SubmitOptions& options) {
  CheckedTask checked = check_against_queue(given, backend, options);
  Preparation preparation{.findings = std::move(checked.findings),
                          .queue = std::move(checked.queue)};
  Task task = given;  // as it is hashed
  task.roles = options.size.is_set() ? checked.task.roles : task.roles;
  if (!has_errors(preparation.findings) && !task.code_path.empty()) {
    checked.task.code_path = task.code_path =
        prepare_code(task, backend.code(), options, preparation);
  }
  if (!has_errors(preparation.findings)) {
    constexpr std::size_t key_length = 24;
    preparation.plan = backend.jobs().plan(checked.task, preparation.queue,
                                           SubmitKey::of(random_word(key_length), task));
  }
  return preparation;
}

}  // namespace ml_task
