#include "cli/views/job_text.hpp"

#include <fmt/core.h>

#include "backend/server_clock.hpp"
#include "resources/queue_facts.hpp"

namespace ml_task::cli {

Cell status_cell(const Progress& progress) {
  Style style = progress.status == Status::Running ? Style::Cyan : Style::Yellow;
  if (progress.has_ended()) {
    style = progress.has_succeeded() ? Style::Green : Style::Red;
  }
  return {progress.status_word(), style};
}

std::string time_text(const std::optional<Time>& time) {
  return time ? format_local(*time, "%Y-%m-%d %H:%M:%S") : "-";
}

std::string short_time_text(const std::optional<Time>& time) {
  return time ? format_local(*time, "%m-%d %H:%M") : "-";
}

std::string run_time_text(const Progress& progress) {
  if (!progress.launched) {
    return "-";
  }
  const Time end = progress.finished.value_or(server_now());
  return format_duration(std::max(end - *progress.launched, Duration()));
}

std::string role_text(const Role& role) {
  const ResourceSpec* const spec = role.spec();
  if (spec == nullptr) {
    return fmt::format("{} × {}", role.replicas, role.flavor()->id);
  }
  const std::string family = spec->family.empty() ? "CPU server" : spec->family;
  return fmt::format("{} × {} ({})", role.replicas, family, describe(*spec));
}

Table job_table(const std::vector<Job>& jobs) {
  Table table({"ID", "NAME", "STATUS", "RESOURCES", "CREATED", "RUN TIME"}, 1);
  for (const Job& job : jobs) {
    table.add_row({{job.id},
                   {job.name},
                   status_cell(job.progress),
                   {short_roles_text(job.roles)},
                   {short_time_text(job.created)},
                   {run_time_text(job.progress)}});
  }
  return table;
}

std::string short_roles_text(const std::vector<Role>& roles) {
  Strings parts;
  for (const Role& role : roles) {
    std::string size = role.flavor() == nullptr ? "" : role.flavor()->id;
    if (const ResourceSpec* const spec = role.spec()) {
      size = spec->gpus > 0 ? fmt::format("{} GPU", spec->gpus) : format_number(spec->cpu) + " CPU";
    }
    parts.push_back(role.replicas == 1 ? size : fmt::format("{}×{}", role.replicas, size));
  }
  return join(parts, " + ");
}

}  // namespace ml_task::cli
