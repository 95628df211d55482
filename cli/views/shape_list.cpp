#include "cli/views/shape_list.hpp"

#include <fmt/core.h>

#include "cli/views/json_values.hpp"
#include "cli/views/listing.hpp"
#include "resources/offers.hpp"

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

std::vector<Cell> shape_row(const Shape& shape, ShapeKind kind) {
  const bool is_flavor = kind == ShapeKind::Flavor;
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

Options shape_filter_options() {
  return {{{"gpus"}, "N", "Only those with this many GPUs"},
          {{"family"}, "NAME", "Only those of this family, such as `ml.pni2`"}};
}

void print_shapes(const Shapes& shapes, ShapeKind kind, const Arguments& arguments,
                  const Context& context) {
  const ShapeFilter filter{.gpus = arguments.count("gpus"),
                           .family = arguments.text("family").value_or("")};
  Table table(kind == ShapeKind::Flavor
                  ? Strings{"FLAVOR", "GPUS", "CPU", "MEMORY", "PER HOUR", "GPU TYPE"}
                  : Strings{"FAMILY", "GPUS", "CPU", "MEMORY", "PER HOUR", "STOCK", "GPU TYPE"});
  Json rows = Json::array();
  for (const Shape& shape : filter_shapes(shapes, filter)) {
    table.add_row(shape_row(shape, kind));
    rows.push_back(shape_json(shape));
  }
  if (rows.empty() && !context.wants_json()) {
    context.terminal().note("none matches");
  } else {
    print_listing(table, rows, context);
  }
}

}  // namespace ml_task::cli
