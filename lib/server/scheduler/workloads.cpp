#include "server/scheduler/workloads.hpp"

#include "util/json.hpp"
#include "util/names.hpp"

namespace ml_task::server {
namespace {

using Phase = WorkloadRecord::Phase;

constexpr auto stored_phases = std::to_array<Named<Phase>>({{Phase::Empty, "Empty"},
                                                            {Phase::Waiting, "Waiting"},
                                                            {Phase::Running, "Running"},
                                                            {Phase::Stopped, "Stopped"}});

}  // namespace

std::string WorkloadRecord::encode() const {
  return to_compact_json({{"Id", id},
                          {"IsService", kind == Kind::Service},
                          {"Name", name},
                          {"Created", to_unix_ms(created)},
                          {"Queue", queue_id},
                          {"Cpu", demand.cpu},
                          {"MemoryGiB", demand.memory_gib},
                          {"Gpus", demand.gpus},
                          {"Claim", claim},
                          {"Phase", name_of(stored_phases, phase)}});
}

WorkloadRecord WorkloadRecord::decode(std::string_view text) {
  const Json parsed = parse_json(text).value_or(Json());
  const JsonView json(parsed);
  WorkloadRecord record{
      .id = json["Id"].text(),
      .kind = json["IsService"].flag() ? Kind::Service : Kind::DevBox,
      .name = json["Name"].text(),
      .created = from_unix_ms(json["Created"].integer().value_or(0)),
      .queue_id = json["Queue"].text(),
      .demand = {json["Cpu"].number().value_or(0), json["MemoryGiB"].number().value_or(0)},
      .claim = json["Claim"].text(),
      .phase = value_named(stored_phases, json["Phase"].text()).value_or(Phase::Stopped)};
  for (const std::string& type : json["Gpus"].keys()) {
    record.demand.gpus[type] = json["Gpus"][type].number().value_or(0);
  }
  return record;
}

}  // namespace ml_task::server
