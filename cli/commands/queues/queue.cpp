#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "backend/server_clock.hpp"
#include "cli/app/commands.hpp"
#include "cli/views/job_text.hpp"
#include "cli/views/listing.hpp"
#include "cli/views/queue_text.hpp"
#include "flows/queues.hpp"
#include "resources/facts_file.hpp"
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

ExitStatus list_queues(const Arguments& /*arguments*/, Context& context) {
  Table table({"NAME", "ID", "FREE CPU", "FREE GPUS"}, 0);
  Json rows = Json::array();
  for (const QueueFacts& queue : context.backend().capacity().queues()) {
    add_queue_rows(queue, table);
    rows.push_back(queue_json(queue));
  }
  print_listing(table, rows, context);
  return ExitStatus::Done;
}

void add_bar(const std::string& resource, double used, double total, Table& table) {
  constexpr int width = 20;
  const int filled =
      total > 0 ? std::min(static_cast<int>(std::ceil(width * used / total)), width) : 0;
  const std::string bar = replace_all(std::string(filled, '#'), "#", "█") +
                          replace_all(std::string(width - filled, '.'), ".", "░");
  table.add_row(
      {{resource},
       {bar, used > total ? Style::Red : Style::Cyan},
       {fraction(used, total)},
       {used > total ? format_number(used - total) + " over" : format_number(total - used),
        used > total ? Style::Red : Style::Plain}});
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
    Strings parts;
    for (const IdleMachines& idle : queue.idle_machines) {
      if (idle.gpu_type == type) {
        parts.push_back(fmt::format("{} of {} GPUs idle",
                                    count_of(static_cast<double>(idle.count), "whole machine"),
                                    idle.gpus_each));
      }
    }
    if (queue.catalog() != nullptr && queue.catalog()->fragmentation.contains(type)) {
      parts.push_back(
          fmt::format("{:.0f}% fragmented", 100 * queue.catalog()->fragmentation.at(type)));
    }
    machines +=
        parts.empty() ? "" : printable_line(fmt::format("{}: {}", type, join(parts, ", "))) + '\n';
  }
  add_bar("cores", used.cpu, total.cpu, table);
  add_bar("memory in GiB", used.memory_gib, total.memory_gib, table);
  return table.render(palette, Terminal::output_width()) +
         (machines.empty() ? "" : '\n' + machines);
}

std::string occupants_text(const char* title, const std::vector<Job>& jobs, Palette palette) {
  Table table({"ID", "NAME", "USER", "RESOURCES", "PRIORITY", "AGE", "STATUS"}, 1);
  for (const Job& job : jobs) {
    table.add_row(
        {{job.id},
         {job.name},
         {job.creator},
         {short_roles_text(job.roles)},
         {job.preemptible ? "idle" : (job.priority ? std::to_string(*job.priority) : "-")},
         {format_duration(std::max(server_now() - job.created.value_or(server_now()), Duration()))},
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

ExitStatus show(const Arguments& arguments, Context& context) {
  const QueueFacts queue = read_queue_operand(arguments, Detail::Resources, context);
  const auto [running, waiting] = occupants_of(queue, context.backend().jobs());
  if (context.wants_json()) {
    Json json = queue_json(queue);
    json.update(
        {{"Running", occupants_json(running, queue)}, {"Waiting", occupants_json(waiting, queue)}});
    print_json(json);
    return ExitStatus::Done;
  }
  const Palette palette = context.terminal().output_palette();
  const std::string trouble = trouble_of(queue);
  Terminal::print(fmt::format(
      "{} ({}){}\n\n{}{}{}", palette.paint(Style::Bold, printable_line(queue.label())),
      printable_line(queue.id), trouble.empty() ? "" : ": " + palette.paint(Style::Yellow, trouble),
      quota_text(queue, palette), occupants_text("Running", running, palette),
      occupants_text("Waiting", waiting, palette)));
  return ExitStatus::Done;
}

ExitStatus options(const Arguments& arguments, Context& context) {
  const QueueFacts queue = read_queue_operand(arguments, Detail::Allowlist, context);
  if (!queue.offers) {
    throw Error(ErrorKind::Configuration, "the queue's combinations cannot be read",
                "ask the account's administrator for this permission");
  }
  if (queue.allowlist() == Allowlist::NotListed) {
    context.terminal().warning(
        "this account is not on the allowlist for flexible resources; `ml_task flavors` lists what "
        "it can use");
  }
  if (const std::optional<std::string> path = arguments.text("save")) {
    replace_file(*path, to_facts_file(queue), true);
    context.terminal().progress(
        fmt::format("Saved the facts of queue `{}` in {}", queue.label(), *path));
  }
  Shapes offers = *queue.offers;
  std::erase_if(offers, [&](const Shape& offer) {
    return queue.quota && !is_within(offer, queue.quota->total);
  });
  print_shapes(std::move(offers), false, arguments, context);
  return ExitStatus::Done;
}

}  // namespace

Command queue_list_command() {
  return {.name = "queue list",
          .summary = "List the queues, with what is free in each",
          .examples = {"ml_task queue list"},
          .run = list_queues};
}

Command queue_show_command() {
  return {
      .name = "queue show",
      .summary = "Show a queue's quota, idle machines and tasks",
      .operands = "QUEUE",
      .max_operands = 1,
      .details = "Dev boxes, services and others' private tasks use quota too, and are not listed.",
      .examples = {"ml_task queue show gpu"},
      .run = show};
}

Command queue_options_command() {
  return {.name = "queue options",
          .summary = "List the combinations that a queue offers",
          .operands = "QUEUE",
          .max_operands = 1,
          .details = "Memory is in GiB. Those above the queue's whole quota are left out.",
          .options =
              shape_filter_options() +
              Options{{{"save"}, "FILE", "Also save all its facts, for `validate --queue-facts`"}},
          .examples = {"ml_task queue options gpu --gpus 4",
                       "ml_task queue options gpu --save gpu-queue.json"},
          .run = options};
}

}  // namespace ml_task::cli
