#include "flows/load.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "data/files.hpp"
#include "flows/remote.hpp"
#include "shell/quoting.hpp"

namespace ml_task {

Load measure_load(const Job& job, const InstanceName& instance, Access& access) {
  enum Field : std::uint8_t { Clock, Processes, CpuSeconds, Memory };
  const std::string script =
      fmt::format("echo {}\nid={} role={} index={}\n{}", start_mark, shell_quote(job.id),
                  shell_quote(to_upper(instance.role)), instance.index, data::node::sample_load);
  Strings lines = split(
      trim(output_of(access.beside(job, instance, script), "reach instance " + instance.text())),
      '\n');
  lines.resize(std::max<std::size_t>(lines.size(), 2));
  const auto sampled = [&](std::size_t line, Field field) {
    const Strings fields = split(lines[line], ' ');
    return field < fields.size() ? parse_number(fields[field]).value_or(0) : 0;
  };
  Load load{.instance = instance,
            .processes = static_cast<std::int64_t>(sampled(1, Processes)),
            .cores = std::max(sampled(1, CpuSeconds) - sampled(0, CpuSeconds), 0.0) /
                     std::max(sampled(1, Clock) - sampled(0, Clock), 1.0),
            .memory_gib = sampled(1, Memory),
            .cards = {lines.begin() + 2, lines.end()}};
  std::erase(load.cards, "");
  return load;
}

std::optional<ResourceSpec> smaller_request(const Consumption& used) {
  constexpr double spare = 1.5;
  const double seconds =
      std::chrono::duration<double>(used.elapsed).count() * static_cast<double>(used.instances);
  ResourceSpec smaller = used.held;
  if (used.cpu_seconds && seconds > 0) {
    // Each card needs a core to feed it.
    smaller.cpu = std::min(smaller.cpu, std::max({std::ceil(spare * *used.cpu_seconds / seconds),
                                                  static_cast<double>(smaller.gpus), 1.0}));
  }
  if (used.peak_memory_gib) {
    smaller.memory_gib = std::min(smaller.memory_gib, std::ceil(spare * *used.peak_memory_gib));
  }
  return smaller == used.held || smaller.memory_gib == 0 ? std::nullopt : std::optional(smaller);
}

}  // namespace ml_task
