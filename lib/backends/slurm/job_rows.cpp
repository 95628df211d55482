// The half of job_state.hpp that reads the lines of squeue and sacct.

#include <algorithm>

#include "backends/slurm/job_state.hpp"
#include "sbatch/values.hpp"

namespace ml_task::slurm {
namespace {

/// The fields of a line of `ask_squeue` or `ask_sacct`.
namespace row_field {
enum : std::uint8_t {
  Id,
  State,
  Reason,
  Submitted,
  Started,
  Ended,
  User,
  Partition,
  NodeCount,
  Cpus,
  Memory,
  Cards,
  Name
};
}  // namespace row_field

/// Slurm prints a word such as `N/A` or `Unknown` for a time that it does not have.
std::optional<Time> time_in(const std::string& text) {
  constexpr std::int64_t max_seconds = 100'000'000'000;
  const std::int64_t seconds = parse_integer(text).value_or(0);
  if (seconds <= 0 || seconds >= max_seconds) {
    return std::nullopt;
  }
  return Time(Seconds(seconds));
}

/// Sets the family and the GPUs of one node. squeue gives `gres:gpu:2`, `gres/gpu:2` or `gpu:2` for
/// each node. sacct gives `cpu=1,gres/gpu=2` for all nodes together.
void read_row_cards(const std::string& text, std::int64_t nodes, ResourceSpec& spec) {
  const bool is_total = contains(text, "cpu=");
  for (std::string item : split(text, ',')) {
    if (item.starts_with("gres")) {
      item.erase(0, std::string_view("gres/").size());
    } else if (is_total) {
      continue;
    }
    for (const auto& [card, count] : sbatch::parse_gres(replace_all(item, "=", ":"))) {
      spec.family = card;
      spec.gpus = is_total ? count / nodes : count;
    }
  }
}

Role role_in(const Strings& fields) {
  const std::int64_t nodes =
      std::max<std::int64_t>(parse_integer(fields[row_field::NodeCount]).value_or(1), 1);
  std::optional<double> memory = sbatch::parse_memory(fields[row_field::Memory]);
  if (!memory) {
    memory = parse_gibibytes(fields[row_field::Memory]);  // it may have a fraction, as in `1.50G`
  }
  ResourceSpec spec{
      .cpu = parse_number(fields[row_field::Cpus]).value_or(0) / static_cast<double>(nodes),
      .memory_gib = memory.value_or(0)};
  read_row_cards(fields[row_field::Cards], nodes, spec);
  return {.name = "worker", .replicas = nodes, .resources = spec};
}

}  // namespace

std::vector<Row> parse_rows(std::string_view printed) {
  std::vector<Row> rows;
  for (const std::string& line : split(printed, '\n')) {
    const Strings fields = split(line, '|');
    if (fields.size() <= row_field::Name) {
      continue;
    }
    const std::string& state = fields[row_field::State];  // such as `CANCELLED by 1000`
    rows.push_back({.id = fields[row_field::Id],
                    .state = state.substr(0, state.find(' ')),
                    .reason = fields[row_field::Reason],
                    .submitted = time_in(fields[row_field::Submitted]),
                    .started = time_in(fields[row_field::Started]),
                    .ended = time_in(fields[row_field::Ended]),
                    .user = fields[row_field::User],
                    .partition = fields[row_field::Partition],
                    .role = role_in(fields),
                    .name = join({fields.begin() + row_field::Name, fields.end()}, "|")});
  }
  return rows;
}

}  // namespace ml_task::slurm
