#include <fmt/core.h>

#include <algorithm>

#include "backends/slurm/services.hpp"
#include "backends/slurm/task_folder.hpp"
#include "sbatch/values.hpp"

namespace ml_task::slurm {
namespace {

enum UsageField : std::uint8_t {
  Id,
  AllocatedCpus,
  Elapsed,
  CpuTime,
  Resources,
  Tasks,
  NodeCount,
  PeakMemory,
  UsageFieldCount
};

/// sacct gives a bare number in bytes.
std::optional<double> sampled_memory(const std::string& text) {
  constexpr double bytes_per_gib = 1U << 30U;
  const std::optional<double> memory =
      parse_number(text) ? *parse_number(text) / bytes_per_gib : sbatch::parse_memory(text);
  return memory > 0 ? memory : std::nullopt;
}

/// As seff does: the time of all steps, and the memory of the step that took most.
void add_row(const Strings& fields, Consumption& use) {
  const auto number = [&](UsageField field) {
    return std::max(parse_number(fields[field]).value_or(1), 1.0);
  };
  if (contains(fields[Id], ".")) {
    if (const std::optional<double> memory = sampled_memory(fields[PeakMemory])) {
      use.peak_memory_gib =
          std::max(*memory * number(Tasks) / number(NodeCount), use.peak_memory_gib.value_or(0));
    }
    return;
  }
  use.instances = static_cast<std::int64_t>(number(NodeCount));
  use.held.cpu = number(AllocatedCpus) / number(NodeCount);
  use.elapsed = Seconds(parse_integer(fields[Elapsed]).value_or(0));
  const std::optional<double> seconds = sbatch::parse_cpu_time(fields[CpuTime]);
  use.cpu_seconds = seconds > 0 ? seconds : std::nullopt;
  for (const std::string& item : split(fields[Resources], ',')) {
    use.held.memory_gib = item.starts_with("mem=")
                              ? sbatch::parse_memory(item.substr(4)).value_or(0) / number(NodeCount)
                              : use.held.memory_gib;
  }
}

class SlurmUsage final : public Usage {
 public:
  explicit SlurmUsage(LoginNode& login) : login_(login) {}

  std::vector<Consumption> consumption(const Job& job) override {
    require_job_id(job.id);
    const Answer answer = login_.run(
        "sacct -nP --noconvert -o "
        "JobID,AllocCPUS,ElapsedRaw,TotalCPU,AllocTRES,NTasks,NNodes,MaxRSS -j " +
        job.id);
    const Strings lines =
        split(answer.is_outage() ? answer.require("read Slurm's accounting") : answer.output, '\n');
    std::vector<Consumption> uses = unsampled(job);
    for (std::size_t i = 0; i < uses.size() && job.progress.has_ended(); ++i) {
      const std::string id = job.id + (uses.size() > 1 ? fmt::format("+{}", i) : "");
      for (const std::string& line : lines) {
        if (const Strings fields = split(line, '|');
            fields.size() == UsageFieldCount && split(fields[Id], '.').front() == id) {
          add_row(fields, uses[i]);
        }
      }
    }
    return uses;
  }

 private:
  LoginNode& login_;
};

}  // namespace

std::unique_ptr<Usage> make_usage(LoginNode& login) {
  return std::make_unique<SlurmUsage>(login);
}

}  // namespace ml_task::slurm
