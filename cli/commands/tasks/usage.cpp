#include <fmt/core.h>

#include "cli/app/commands.hpp"
#include "cli/options/task_ids.hpp"
#include "cli/views/table.hpp"
#include "flows/load.hpp"
#include "resources/offers.hpp"
#include "resources/queue_facts.hpp"
#include "util/json.hpp"

namespace ml_task::cli {
namespace {

std::optional<double> share(std::optional<double> used, double held) {
  return used && held > 0 ? std::optional(*used / held) : std::nullopt;
}

std::optional<double> cpu_efficiency(const Consumption& use) {
  return share(use.cpu_seconds, std::chrono::duration<double>(use.elapsed).count() * use.held.cpu *
                                    static_cast<double>(use.instances));
}

std::string use_text(const Consumption& use, Palette palette) {
  constexpr double bytes_per_gib = 1U << 30U;
  const std::optional<double> cpu = cpu_efficiency(use);
  const std::optional<double> memory = share(use.peak_memory_gib, use.held.memory_gib);
  const std::optional<ResourceSpec> smaller = smaller_request(use);
  Table table({});
  table.add_field("Role:", fmt::format("{}: {} × {}", use.role, use.instances,
                                       use.held.cpu > 0 ? describe(use.held) : "a named flavor"));
  table.add_field("Ran for:", format_duration(use.elapsed));
  table.add_field(
      "CPU:",
      cpu ? fmt::format("{:.0f}% ({:.1f} core-seconds)", 100 * *cpu, *use.cpu_seconds) : "unknown");
  table.add_field("Memory:", memory ? fmt::format("{:.0f}% ({} at its peak)", 100 * *memory,
                                                  format_bytes(static_cast<std::uint64_t>(
                                                      *use.peak_memory_gib * bytes_per_gib)))
                                    : "unknown");
  table.add_field("Next time:", smaller ? spec_to_paste(*smaller) : "");
  return table.render(palette);
}

ExitStatus run_usage(const Arguments& arguments, Context& context) {
  const Job job = context.backend().jobs().status({only_task_id(arguments)}).front();
  Backend& backend = context.backend();
  const bool is_sampled = backend.abilities().reaches_nodes;
  const std::vector<Consumption> uses =
      is_sampled ? backend.usage().consumption(job) : unsampled(job);
  if (!is_sampled) {
    context.terminal().note(
        "the platform publishes no API for a task's usage; its console has charts");
  } else if (!job.progress.has_ended()) {
    context.terminal().note(
        fmt::format("usage is known once the task has ended; `{}` shows its load now",
                    context.command_line("top " + job.id)));
  }
  const auto number = [](std::optional<double> value) { return value ? Json(*value) : Json(); };
  Json rows = Json::array();
  Strings texts;
  for (const Consumption& use : uses) {
    const std::optional<ResourceSpec> smaller = smaller_request(use);
    rows.push_back({{"Role", use.role},
                    {"Instances", use.instances},
                    {"Seconds", std::chrono::duration<double>(use.elapsed).count()},
                    {"CpuSeconds", number(use.cpu_seconds)},
                    {"CpuEfficiency", number(cpu_efficiency(use))},
                    {"PeakMemory", number(use.peak_memory_gib)},
                    {"MemoryEfficiency", number(share(use.peak_memory_gib, use.held.memory_gib))},
                    {"Suggested", smaller ? Json{{"CPU", json_number(smaller->cpu)},
                                                 {"Memory", json_number(smaller->memory_gib)}}
                                          : Json()}});
    texts.push_back(use_text(use, context.terminal().output_palette()));
  }
  context.wants_json() ? print_json(rows) : Terminal::print(join(texts, "\n"));
  return ExitStatus::Done;
}

}  // namespace

Command usage_command() {
  return {.name = "usage",
          .summary = "Show how much of its CPU and memory a task used",
          .operands = "ID",
          .max_operands = 1,
          .options = {id_option({"t"})},
          .examples = {"ml_task usage 4242"},
          .run = run_usage};
}

}  // namespace ml_task::cli
