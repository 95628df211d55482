#include "flows/submit.hpp"

#include <algorithm>

#include "resources/file_systems.hpp"
#include "resources/rules.hpp"
#include "util/random.hpp"

namespace ml_task {
namespace {

Detail detail_needed(const Task& task, const SubmitOptions& options) {
  if (!options.check) {
    return Detail::Identity;
  }
  const bool is_flexible =
      std::ranges::any_of(task.roles, [](const Role& role) { return role.spec() != nullptr; });
  return is_flexible || options.convert ? Detail::Allowlist : Detail::Resources;
}

Conversion conversion_for(const Task& task, const Jobs& jobs, const SubmitOptions& options) {
  if (!options.convert) {
    return Conversion::None;
  }
  return jobs.needs_named_flavors(task) ? Conversion::Expect : Conversion::Make;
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
  Findings findings = jobs.review(task);
  if (options.check) {
    append(findings, check_resources(task));
  }
  return findings;
}

Preparation prepare_submit(const Task& given, Backend& backend, const SubmitOptions& options) {
  auto [queue, findings] =
      backend.capacity().read_queue(given, options.default_queue, detail_needed(given, options));
  Verdict verdict =
      options.check ? check_resources(given, queue, conversion_for(given, backend.jobs(), options))
                    : Verdict{given};
  append(findings, verdict.findings);
  append(findings, fill_in_file_systems(verdict.task, queue));
  Preparation preparation{.findings = std::move(findings), .queue = queue};
  Task task = given;
  if (!has_errors(preparation.findings) && !task.code_path.empty()) {
    verdict.task.code_path = task.code_path =
        prepare_code(task, backend.code(), options, preparation);
  }
  if (!has_errors(preparation.findings)) {
    constexpr std::size_t key_length = 24;
    preparation.plan =
        backend.jobs().plan(verdict.task, queue, SubmitKey::of(random_word(key_length), task));
  }
  return preparation;
}

}  // namespace ml_task
