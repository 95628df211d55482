#include "flows/submit.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "resources/file_systems.hpp"
#include "resources/nodes.hpp"
#include "resources/outlook.hpp"
#include "resources/quota.hpp"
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

CheckedTask check_and_complete(const Task& task, QueueReading queue, const Jobs& jobs,
                               const SubmitOptions& options) {
  CheckedTask checked = apply_resource_rules(task, std::move(queue), jobs, options);
  append(checked.findings, fill_in_file_systems(checked.task, checked.queue));
  return checked;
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
  if (checked.queue.nodes) {
    Verdict verdict = fit_to_nodes(task, options.size, options.check, checked.queue);
    checked.task = std::move(verdict.task);
    append(checked.findings, verdict.findings);
    return checked;
  }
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
  return check_and_complete(
      task,
      backend.capacity().read_queue(task, options.default_queue, detail_needed(task, options)),
      backend.jobs(), options);
}

QueueReading& Preparer::queue_of(const Task& task) {
  const Detail detail = detail_needed(task, options_);
  const std::string question =
      fmt::format("{}\n{}\n{} {} {}", task.queue_id, task.queue_name, task.preemptible,
                  lacks_file_system(task), static_cast<int>(detail));
  if (!queues_.contains(question)) {
    Capacity& capacity = backend_.capacity();
    queues_.emplace(question,
                    options_.may_use_cache
                        ? capacity.recall_queue(task, options_.default_queue, detail, false)
                        : capacity.read_queue(task, options_.default_queue, detail));
  }
  return queues_.at(question);
}

std::string Preparer::prepare_code(const Task& task, Preparation& preparation) {
  CodeStore& store = backend_.code();
  Findings& findings = preparation.findings;
  if (!store.is_location(task.code_path)) {
    std::shared_ptr<const FrozenCode>& code = code_[task.code_path];
    if (!code) {
      SnapshotOptions options = options_.code;
      options.mounts = mounts_in_code(task);
      code = std::make_shared<const FrozenCode>(freeze_code(task.code_path, options, store));
    }
    preparation.code = code;
    for (const std::string& warning : code->snapshot.warnings) {
      findings.push_back({Severity::Warning, "code-left-out", "UserCodePath", warning});
    }
    for (const Caution& caution : code->snapshot.cautions) {
      findings.push_back(
          {Severity::Warning, caution.code, "UserCodePath", caution.message, caution.help});
    }
    append(findings, check_code_folder(task, &code->snapshot));
    return code->location;
  }
  if (store.hash_at(task.code_path)) {
    append(findings, check_code_folder(task, nullptr));
    if (code_.contains(task.code_path) || store.has(task.code_path)) {
      code_[task.code_path] = nullptr;
    } else {
      findings.push_back({Severity::Error, "code-missing", "UserCodePath",
                          "this upload is no longer where it was stored, or may not be read",
                          "give the local folder, to upload it again"});
    }
  }
  return task.code_path;
}

CheckedTask Preparer::check(const Task& task) {
  QueueReading& queue = queue_of(task);
  CheckedTask checked = check_and_complete(task, queue, backend_.jobs(), options_);
  if (queue.is_cached &&
      (has_errors(checked.findings) ||
       !obstacles_to(checked.task.roles, task.preemptible, checked.queue).empty())) {
    queue = backend_.capacity().recall_queue(task, options_.default_queue,
                                             detail_needed(task, options_), true);
    return check(task);
  }
  // Counted before the create, so that submits side by side see each other. If it is never sent,
  // the queue is merely read again sooner.
  if (queue.add_use && !task.preemptible && !has_errors(checked.findings)) {
    queue.add_use(demand_of(checked.task.roles, checked.queue));
  }
  return checked;
}

std::optional<CheckedTask> Preparer::check_in_any_queue(Task task) {
  task.queue_name.clear();
  for (const QueueFacts& queue : backend_.capacity().queues()) {
    task.queue_id = queue.id;
    if (CheckedTask checked = check(task); !has_errors(checked.findings)) {
      checked.findings.push_back(
          {Severity::Note, "queue-picked", "",
           fmt::format("the task goes to queue `{}`, which has its size", queue.label())});
      return checked;
    }
  }
  return std::nullopt;
}

Preparation Preparer::prepare(const Task& given, const std::string& key) {
  CheckedTask checked = check(given);
  if (options_.size.is_set() && !checked.queue.quota && backend_.capacity().are_queues_alike()) {
    checked = check_in_any_queue(given).value_or(checked);
  }
  Preparation preparation{.findings = std::move(checked.findings),
                          .queue = std::move(checked.queue)};
  Task task = given;  // as it is hashed
  task.roles = options_.size.is_set() ? checked.task.roles : task.roles;
  if (!has_errors(preparation.findings) && !task.code_path.empty()) {
    checked.task.code_path = task.code_path = prepare_code(task, preparation);
  }
  if (!has_errors(preparation.findings)) {
    preparation.plan =
        backend_.jobs().plan(checked.task, preparation.queue, SubmitKey::of(key, task));
  }
  return preparation;
}

Preparation prepare_submit(const Task& given, Backend& backend, const SubmitOptions& options) {
  constexpr std::size_t key_length = 24;
  return Preparer(backend, options).prepare(given, random_word(key_length));
}

}  // namespace ml_task
