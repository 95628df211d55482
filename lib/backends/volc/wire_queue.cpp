#include "backends/volc/wire_queue.hpp"

namespace ml_task::volc {
namespace {

constexpr double mib_per_gib = 1024;

Amounts amounts_from_wire(JsonView wire) {
  Amounts amounts{.cpu = wire["Cpu"].number().value_or(0),
                  .memory_gib = wire["MemoryGiB"].number().value_or(0)};
  for (const JsonView gpus : wire["GpuCountInfos"].items()) {
    amounts.gpus[gpus["GpuType"].text()] += gpus["Count"].number().value_or(0);
  }
  return amounts;
}

/// Task files and exports have three decimals, so a converted flavor must not have more.
double with_three_decimals(double value) {
  return parse_number(format_number(value)).value_or(0);
}

Shape shape_from_wire(JsonView item) {
  const double memory_gib = item["MemoryMiB"].number().value_or(0) / mib_per_gib;
  Shape shape{.id = item["Id"].text(),
              .size = {.family = item["Family"].text(),
                       .cpu = with_three_decimals(item["Cpu"].number().value_or(0)),
                       .memory_gib = with_three_decimals(memory_gib),
                       .gpus = item["GpuCount"].integer().value_or(0)},
              .gpu_type = item["GpuType"].text(),
              .rdma_interfaces = item["RdmaEniCount"].integer().value_or(0)};
  for (const JsonView zone : item["ZoneInfo"].items()) {
    shape.zones.push_back(zone["ZoneId"].text());
    // The first zone that has stock stands for them all.
    if (shape.stock.empty() || shape.stock == "OutOfStock") {
      shape.stock = zone["StockStatus"].text();
      shape.price_per_hour = zone["PriceByHour"].number();
    }
  }
  if (item["PriceByHour"].is_set()) {
    shape.price_per_hour = item["PriceByHour"].number();
  }
  return shape;
}

}  // namespace

void read_queue_fields(JsonView wire, QueueFacts& facts) {
  const std::string state = wire["Status"]["State"].text();
  auto& catalog = std::get<Catalog>(facts.kind);
  facts.name = wire["Name"].text();
  catalog.group_id = wire["ResourceGroupId"].text();
  facts.zones = wire["ZoneIds"].texts();
  facts.is_over_quota = wire["IsOverQuota"].flag();
  for (const JsonView idle : wire["IdleWholeGpuMachines"].items()) {
    facts.idle_machines.push_back({idle["GpuType"].text(),
                                   idle["GpuCapacity"].integer().value_or(8),
                                   idle["MachineCount"].integer().value_or(0)});
  }
  for (const JsonView fragments : wire["GpuFragmentRates"].items()) {
    // It is not published whether this is a share or a percentage.
    const double rate = fragments["Rate"].number().value_or(0);
    catalog.fragmentation[fragments["GpuType"].text()] = rate > 1 ? rate / 100 : rate;
  }
  for (const JsonView workload : wire["WorkloadInfos"].items()) {
    if (workload["WorkloadType"].text() == "Job" && workload["DefaultPriority"].has_content()) {
      catalog.default_priority = workload["DefaultPriority"].integer();
    }
  }
  facts.accepts_tasks = state != "Paused" && state != "Closing" && state != "Closed";
  // A queue that is billed on demand may have no quota at all, which is not a quota of zero.
  if (wire["QuotaCapability"].has_content()) {
    facts.quota = {.total = amounts_from_wire(wire["QuotaCapability"]),
                   .used = amounts_from_wire(wire["QuotaAllocated"])};
  }
}

Shapes shapes_from_wire(JsonView listing) {
  Shapes shapes;
  for (const JsonView item : listing["Items"].items()) {
    shapes.push_back(shape_from_wire(item));
  }
  return shapes;
}

}  // namespace ml_task::volc
