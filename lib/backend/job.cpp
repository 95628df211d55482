#include "backend/job.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace ml_task {

bool Progress::has_ended() const {
  return status >= Status::SuccessHolding && status != Status::Unknown;
}

bool Progress::has_succeeded() const {
  return status == Status::Success || status == Status::SuccessHolding;
}

std::string Progress::status_word() const {
  return status == Status::Unknown ? native_status : name_of(status_names, status);
}

std::string InstanceName::text() const {
  return fmt::format("{}_{}", role, index);
}

ResumedRun run_of(const JobDetails& details) {
  if (details.task.resumes) {
    return *details.task.resumes;
  }
  const Job& job = details.job;
  const std::string first_job = job.retry_of.empty() ? job.id : job.retry_of;
  // A job from another tool has no key, and its run is named after its id.
  return {job.key.value_or(SubmitKey{.key_hash = first_job}).run_name(), first_job};
}

InstanceName leading_instance(const std::vector<Role>& roles) {
  return {.role = leading_role(roles)};
}

std::optional<InstanceName> parse_instance_name(std::string_view text, std::string_view job_id) {
  if (text.starts_with(std::string(job_id) + '-')) {
    text.remove_prefix(job_id.size() + 1);
  }
  const std::size_t separator = text.find_last_of("-_");
  if (separator == std::string_view::npos || separator == 0) {
    return std::nullopt;
  }
  const std::optional<std::int64_t> index = parse_integer(text.substr(separator + 1));
  if (!index) {
    return std::nullopt;
  }
  return InstanceName{.role = std::string(text.substr(0, separator)), .index = *index};
}

std::optional<Instance> first_to_fail(const std::vector<Instance>& instances) {
  const Instance* first = nullptr;
  for (const Instance& instance : instances) {
    if (instance.exit_code.value_or(0) == 0) {
      continue;
    }
    // Times are in whole seconds, so an instance that was killed ranks after one that failed by
    // itself.
    const auto rank = [](const Instance& one) {
      return std::pair(one.progress.status == Status::Killed, one.progress.finished);
    };
    if (first == nullptr || rank(instance) < rank(*first)) {
      first = &instance;
    }
  }
  return first == nullptr ? std::nullopt : std::optional(*first);
}

std::optional<std::int64_t> exit_code_of(const Job& job, const std::vector<Instance>& instances) {
  if (job.progress.has_succeeded()) {
    return 0;
  }
  const std::optional<Instance> first = first_to_fail(instances);
  return first && job.progress.has_ended() ? first->exit_code : std::nullopt;
}

}  // namespace ml_task
