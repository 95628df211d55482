#include "cli/views/queue_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "cli/views/json_values.hpp"
#include "flows/queues.hpp"
#include "util/json.hpp"

namespace ml_task::cli {
namespace {

Json shape_json(const Shape& shape) {
  return {{"Id", shape.id},
          {"Family", shape.size.family},
          {"CPU", json_number(shape.size.cpu)},
          {"Memory", json_number(shape.size.memory_gib)},
          {"GPUNum", shape.size.gpus},
          {"GpuType", shape.gpu_type},
          {"PricePerHour", number_or_null(shape.price_per_hour)},
          {"Stock", shape.stock}};
}

std::vector<Cell> shape_row(const Shape& shape, bool is_flavor) {
  std::vector<Cell> cells{
      {is_flavor ? shape.id : shape.size.family},
      {std::to_string(shape.size.gpus)},
      {format_number(shape.size.cpu)},
      {format_number(shape.size.memory_gib)},
      {shape.price_per_hour ? fmt::format("{:.2f}", *shape.price_per_hour) : "-"}};
  if (!is_flavor) {
    cells.push_back({shape.stock.empty() ? "-" : shape.stock,
                     shape.stock == "OutOfStock" ? Style::Yellow : Style::Plain});
  }
  cells.push_back({shape.gpu_type});
  return cells;
}

}  // namespace

QueueFacts read_queue_operand(const Arguments& arguments, Detail detail, Context& context) {
  QueueReading reading =
      read_named_queue(arguments.operands().empty() ? "" : arguments.operands().front(),
                       context.profile().default_queue, detail, context.backend().capacity());
  for (const Finding& finding : reading.findings) {
    context.terminal().warning(finding.message);
  }
  return std::move(reading.facts);
}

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

Options shape_filter_options() {
  return {{{"gpus"}, "N", "Only those with this many GPUs"},
          {{"family"}, "NAME", "Only those of this family, such as `ml.pni2`"}};
}

void print_shapes(Shapes shapes, bool are_flavors, const Arguments& arguments,
                  const Context& context) {
  const std::optional<std::size_t> gpus = arguments.count("gpus");
  const std::string family = arguments.text("family").value_or("");
  std::erase_if(shapes, [&](const Shape& shape) {
    return (gpus && shape.size.gpus != static_cast<std::int64_t>(*gpus)) ||
           (!family.empty() && shape.size.family != family && shape.size.family != "ml." + family);
  });
  std::ranges::sort(shapes, {}, [](const Shape& shape) {
    return std::tie(shape.gpu_type, shape.size.family, shape.size.gpus, shape.size.cpu,
                    shape.size.memory_gib);
  });
  Table table(are_flavors
                  ? Strings{"FLAVOR", "GPUS", "CPU", "MEMORY", "PER HOUR", "GPU TYPE"}
                  : Strings{"FAMILY", "GPUS", "CPU", "MEMORY", "PER HOUR", "STOCK", "GPU TYPE"});
  Json rows = Json::array();
  for (const Shape& shape : shapes) {
    table.add_row(shape_row(shape, are_flavors));
    rows.push_back(shape_json(shape));
  }
  if (context.wants_json()) {
    print_json(rows);
  } else if (shapes.empty()) {
    context.terminal().note("none matches");
  } else {
    Terminal::print(table.render(context.terminal().output_palette(), Terminal::output_width()));
  }
}

}  // namespace ml_task::cli
