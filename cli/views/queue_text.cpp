#include "cli/views/queue_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "backend/server_clock.hpp"
#include "cli/views/job_text.hpp"
#include "resources/quota.hpp"
#include "util/json.hpp"
#include "util/shown_text.hpp"

namespace ml_task::cli {
namespace {

std::string trouble_of(const QueueFacts& queue) {
  if (!queue.accepts_tasks) {
    return "paused or closed";
  }
  return queue.is_over_quota ? "over quota" : "";
}

std::string fraction(double part, double whole) {
  return fmt::format("{}/{}", format_number(part), format_number(whole));
}

/// Each type of GPU takes a row. The trouble, if there is any, goes below the id.
void add_queue_rows(const QueueFacts& queue, Table& table) {
  const Quota quota = queue.quota.value_or(Quota());
  Strings gpus;
  for (const auto& [type, total] : quota.total.gpus) {
    gpus.push_back(fmt::format("{} {}", fraction(quota.free().gpus_of(type), total), type));
  }
  const std::string trouble = trouble_of(queue);
  gpus.resize(std::max<std::size_t>(gpus.size(), trouble.empty() ? 1 : 2));
  table.add_row({{queue.name},
                 {queue.id},
                 {queue.quota ? fraction(quota.free().cpu, quota.total.cpu) : "-"},
                 {gpus.front()}});
  for (std::size_t i = 1; i < gpus.size(); ++i) {
    table.add_row({{}, {i == 1 ? trouble : "", Style::Yellow}, {}, {gpus[i]}});
  }
}

void add_bar(const std::string& resource, double used, double total, Table& table) {
  constexpr int width = 20;
  const int filled = total > 0 ? static_cast<int>(std::ceil(width * used / total)) : 0;
  std::string bar;
  for (int i = 0; i < width; ++i) {
    bar += i < filled ? "█" : "░";
  }
  const bool is_over = used > total;
  const Cell free = is_over ? Cell{format_number(used - total) + " over", Style::Red}
                            : Cell{format_number(total - used)};
  table.add_row(
      {{resource}, {bar, is_over ? Style::Red : Style::Cyan}, {fraction(used, total)}, free});
}

/// Returns a line about the machines with that type of GPU, or nothing if nothing is known.
std::string machines_line(const std::string& gpu_type, const QueueFacts& queue) {
  Strings parts;
  for (const IdleMachines& idle : queue.idle_machines) {
    if (idle.gpu_type == gpu_type) {
      const std::string machines = count_of(static_cast<double>(idle.count), "whole machine");
      parts.push_back(fmt::format("{} of {} GPUs idle", machines, idle.gpus_each));
    }
  }
  const Catalog* const catalog = queue.catalog();
  if (catalog != nullptr && catalog->fragmentation.contains(gpu_type)) {
    parts.push_back(fmt::format("{:.0f}% fragmented", 100 * catalog->fragmentation.at(gpu_type)));
  }
  return parts.empty() ? "" : printable_line(gpu_type + ": " + join(parts, ", ")) + '\n';
}

std::string quota_text(const QueueFacts& queue, Palette palette) {
  if (!queue.quota) {
    return "It has no quota that can be read.\n";
  }
  const auto& [total, used] = *queue.quota;
  Table table({"RESOURCE", "", "USED", "FREE"}, 0);
  std::string machines;
  for (const auto& [type, count] : total.gpus) {
    add_bar(type, used.gpus_of(type), count, table);
    machines += machines_line(type, queue);
  }
  add_bar("cores", used.cpu, total.cpu, table);
  add_bar("memory in GiB", used.memory_gib, total.memory_gib, table);
  return table.render(palette, Terminal::output_width()) +
         (machines.empty() ? "" : '\n' + machines);
}

std::string occupants_text(const char* title, const std::vector<Job>& jobs, Palette palette) {
  Table table({"ID", "NAME", "USER", "RESOURCES", "PRIORITY", "AGE", "STATUS"}, 1);
  for (const Job& job : jobs) {
    const std::string priority = job.priority ? std::to_string(*job.priority) : "-";
    const Duration age = server_now() - job.created.value_or(server_now());
    table.add_row({{job.id},
                   {job.name},
                   {job.creator},
                   {short_roles_text(job.roles)},
                   {job.preemptible ? "idle" : priority},
                   {format_duration(std::max(age, Duration()))},
                   status_cell(job.progress)});
  }
  return fmt::format("\n{}\n{}",
                     palette.paint(Style::Bold, fmt::format("{}: {}", title, jobs.size())),
                     jobs.empty() ? "" : table.render(palette, Terminal::output_width()));
}

Json occupants_json(const std::vector<Job>& jobs, const QueueFacts& queue) {
  Json rows = Json::array();
  for (const Job& job : jobs) {
    rows.push_back({{"Id", job.id},
                    {"Name", job.name},
                    {"Creator", job.creator},
                    {"Status", job.progress.status_word()},
                    {"Total", amounts_json(demand_of(job.roles, queue))}});
  }
  return rows;
}

}  // namespace

Json amounts_json(const Amounts& amounts) {
  Json gpus = Json::object();
  for (const auto& [type, count] : amounts.gpus) {
    gpus[type] = json_number(count);
  }
  return {{"CPU", json_number(amounts.cpu)},
          {"Memory", json_number(amounts.memory_gib)},
          {"GPUs", std::move(gpus)}};
}

Json queue_json(const QueueFacts& queue) {
  Json json{{"Id", queue.id},
            {"Name", queue.name},
            {"AcceptsTasks", queue.accepts_tasks},
            {"IsOverQuota", queue.is_over_quota},
            {"Quota", queue.quota ? amounts_json(queue.quota->total) : Json()},
            {"Used", queue.quota ? amounts_json(queue.quota->used) : Json()},
            {"Free", queue.quota ? amounts_json(queue.quota->free()) : Json()},
            {"IdleMachines", Json::array()},
            {"Fragmentation",
             queue.catalog() != nullptr ? Json(queue.catalog()->fragmentation) : Json::object()}};
  for (const IdleMachines& idle : queue.idle_machines) {
    json["IdleMachines"].push_back(
        {{"GpuType", idle.gpu_type}, {"GPUs", idle.gpus_each}, {"Count", idle.count}});
  }
  return json;
}

Json queue_json(const QueueFacts& queue, const QueueJobs& occupants) {
  Json json = queue_json(queue);
  json["Running"] = occupants_json(occupants.running, queue);
  json["Waiting"] = occupants_json(occupants.waiting, queue);
  return json;
}

Table queue_table(const std::vector<QueueFacts>& queues) {
  Table table({"NAME", "ID", "FREE CPU", "FREE GPUS"}, 0);
  for (const QueueFacts& queue : queues) {
    add_queue_rows(queue, table);
  }
  return table;
}

std::string queue_text(const QueueFacts& queue, const QueueJobs& occupants, Palette palette) {
  std::string title =
      fmt::format("{} ({})", palette.paint(Style::Bold, printable_line(queue.label())),
                  printable_line(queue.id));
  if (const std::string trouble = trouble_of(queue); !trouble.empty()) {
    title += ": " + palette.paint(Style::Yellow, trouble);
  }
  return title + "\n\n" + quota_text(queue, palette) +
         occupants_text("Running", occupants.running, palette) +
         occupants_text("Waiting", occupants.waiting, palette);
}

}  // namespace ml_task::cli
