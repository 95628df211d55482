#include "flows/submit.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "flows/earlier_code.hpp"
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

Conversion conversion_for(const Task& task, const Abilities& abilities,
                          const SubmitOptions& options) {
  if (!options.convert) {
    return Conversion::None;
  }
  return abilities.needs_named_flavors(as_it_may_be_sized(task, options)) ? Conversion::Expect
                                                                          : Conversion::Make;
}

CheckedTask check_and_complete(const Task& task, QueueReading queue, const Abilities& abilities,
                               const SubmitOptions& options) {
  CheckedTask checked = apply_resource_rules(task, std::move(queue), abilities, options);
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

CheckedTask apply_resource_rules(const Task& task, QueueReading queue, const Abilities& abilities,
                                 const SubmitOptions& options) {
  CheckedTask checked{
      .task = task, .queue = std::move(queue.facts), .findings = std::move(queue.findings)};
  if (checked.queue.nodes() != nullptr) {
    Verdict verdict = fit_to_nodes(task, options.size, options.check, checked.queue);
    checked.task = std::move(verdict.task);
    append(checked.findings, verdict.findings);
    return checked;
  }
  const Conversion conversion = conversion_for(task, abilities, options);
  if (options.size.is_set()) {
    const bool is_flexible =
        conversion == Conversion::Make && checked.queue.allowlist() == Allowlist::Listed;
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
      backend.abilities(), options);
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

const Preparer::LocalCode& Preparer::read_code(const Task& task) {
  if (!local_code_.contains(task.code_path)) {
    LocalCode code{.options = options_.code};
    code.options.mounts = mounts_in_code(task);
    code.frozen = std::make_shared<const FrozenCode>(
        freeze_code(task.code_path, code.options, backend_.code()));
    local_code_.emplace(task.code_path, std::move(code));
  }
  return local_code_.at(task.code_path);
}

Findings Preparer::check_stored_code(const Task& task) {
  CodeStore& store = backend_.code();
  if (!store.hash_at(task.code_path)) {
    return {};
  }
  Findings findings = check_code_folder(task, nullptr);
  if (stored_code_.contains(task.code_path) || store.has(task.code_path)) {
    stored_code_.insert(task.code_path);
  } else {
    findings.push_back({Severity::Error, "code-missing", "UserCodePath",
                        "this upload is no longer where it was stored, or may not be read",
                        "give the local folder, to upload it again"});
  }
  return findings;
}

std::string Preparer::prepare_code(const Task& task, Preparation& preparation) {
  const CodeStore& store = backend_.code();
  if (store.is_location(task.code_path)) {
    append(preparation.findings, check_stored_code(task));
    return task.code_path;
  }
  const LocalCode& code = read_code(task);
  if (!code.earlier_location.empty()) {
    return code.earlier_location;
  }
  preparation.code = code.frozen;
  append(preparation.findings, warnings_of(code.frozen->snapshot));
  append(preparation.findings, check_code_folder(task, &code.frozen->snapshot));
  preparation.earlier_task = [task, code, &store]() -> std::optional<EarlierTask> {
    const std::optional<EarlierCode> earlier =
        earlier_code(task.code_path, code.options, *code.frozen, store);
    if (!earlier) {
      return std::nullopt;
    }
    Task hashed = task;
    hashed.code_path = earlier->location;
    return EarlierTask{SubmitKey::of("", hashed).task_hash, earlier->difference};
  };
  return code.frozen->location;
}

bool Preparer::use_earlier_code() {
  CodeStore& store = backend_.code();
  bool has_all = true;
  for (auto& [path, code] : local_code_) {
    const std::optional<EarlierCode> earlier =
        earlier_code(path, code.options, *code.frozen, store);
    const std::string location = earlier ? earlier->location : code.frozen->location;
    if (store.has(location)) {
      code.earlier_location = location;
    } else {
      has_all = false;
    }
  }
  return has_all;
}

CheckedTask Preparer::check(const Task& task) {
  QueueReading& queue = queue_of(task);
  CheckedTask checked = check_and_complete(task, queue, backend_.abilities(), options_);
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
  if (options_.size.is_set() && !checked.queue.quota && backend_.abilities().queues_are_alike) {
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
