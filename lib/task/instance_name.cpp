#include "task/instance_name.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace ml_task {

std::string InstanceName::text() const {
  return fmt::format("{}_{}", role, index);
}

InstanceName leading_instance(const std::vector<Role>& roles) {
  for (const char* const leader : {"chief", "head", "worker"}) {
    if (std::ranges::count(roles, leader, &Role::name) > 0) {
      return {.role = leader};
    }
  }
  return {.role = roles.empty() ? "worker" : roles.front().name};
}

std::optional<InstanceName> parse_instance_name(std::string_view text, std::string_view job_id) {
  if (!job_id.empty() && text.starts_with(std::string(job_id) + '-')) {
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

}  // namespace ml_task
