#include "resources/facts_file.hpp"

#include <fmt/core.h>

#include "document/conform.hpp"
#include "document/parse.hpp"
#include "document/render.hpp"
#include "util/json.hpp"

namespace ml_task {
namespace {

constexpr std::int64_t facts_version = 1;

// clang-format off
const Key& facts_keys() {
  using enum ValueType;
  const auto shapes = [](const char* name) {
    return Key{.name = name, .type = Mapping, .is_list = true, .members = {
        {.name = "Id"}, {.name = "Family"}, {.name = "CPU", .type = Number, .required = true},
        {.name = "Memory", .type = Gibibytes, .required = true}, {.name = "GPUNum", .type = Integer}, {.name = "GpuType"}}};
  };
  static const Key table{.name = "queue facts file", .type = Mapping, .members = {
      {.name = "Version", .type = Integer, .help = "`ml_task queue options --save` writes such a file.", .required = true},
      {.name = "Id", .required = true}, {.name = "Name"}, {.name = "SavedAt"}, {.name = "Allowlisted", .type = Boolean},
      {.name = "Quota", .type = Mapping, .members = {
          {.name = "CPU", .type = Number}, {.name = "Memory", .type = Gibibytes}, {.name = "GPUs", .type = Number, .is_named = true}}},
      {.name = "Nodes", .type = Mapping, .is_list = true, .members = {
          {.name = "CPU", .type = Number}, {.name = "Memory", .type = Gibibytes}, {.name = "Cards", .type = Integer, .is_named = true}, {.name = "Count", .type = Integer}}},
      {.name = "Card"}, {.name = "CoresPerCard", .type = Number}, {.name = "LongestSeconds", .type = Integer},
      shapes("Offers"), shapes("Flavors"),
  }};
  return table;
}
// clang-format on

/// One on each line, so that a change makes a small diff.
std::string shapes_text(const char* key, const std::optional<Shapes>& shapes) {
  Strings lines;
  for (const Shape& shape : shapes.value_or(Shapes())) {
    lines.push_back("    " + to_compact_json({{"Id", shape.id},
                                              {"Family", shape.size.family},
                                              {"CPU", json_number(shape.size.cpu)},
                                              {"Memory", json_number(shape.size.memory_gib)},
                                              {"GPUNum", shape.size.gpus},
                                              {"GpuType", shape.gpu_type}}));
  }
  return shapes ? fmt::format(",\n  \"{}\": [\n{}\n  ]", key, join(lines, ",\n")) : "";
}

std::optional<Shapes> shapes_in(const Node& document, const char* key) {
  Shapes shapes;
  for (const Node& item : document[key].items) {
    shapes.push_back({item["Id"].text,
                      {item["Family"].text, item["CPU"].number().value_or(0),
                       item["Memory"].number().value_or(0), item["GPUNum"].integer().value_or(0)},
                      item["GpuType"].text});
  }
  return document.find(key) == nullptr ? std::nullopt : std::optional(shapes);
}

void add_nodes(const Nodes& nodes, Json& head) {
  for (const NodeKind& kind : nodes.kinds) {
    head["Nodes"].push_back({{"CPU", json_number(kind.cpu)},
                             {"Memory", json_number(kind.memory_gib)},
                             {"Cards", kind.cards},
                             {"Count", kind.count}});
  }
  head.update(
      {{"Card", nodes.default_card},
       {"CoresPerCard", nodes.cores_per_card ? Json(*nodes.cores_per_card) : Json()},
       {"LongestSeconds", nodes.longest_time ? Json(nodes.longest_time->count()) : Json()}});
}

std::optional<Nodes> nodes_in(const Node& document) {
  Nodes nodes{.default_card = document["Card"].text,
              .cores_per_card = document["CoresPerCard"].number(),
              .longest_time = std::optional<Seconds>(document["LongestSeconds"].integer())};
  for (const Node& item : document["Nodes"].items) {
    NodeKind& kind =
        nodes.kinds.emplace_back(NodeKind{.cpu = item["CPU"].number().value_or(0),
                                          .memory_gib = item["Memory"].number().value_or(0),
                                          .count = item["Count"].integer().value_or(0)});
    for (const Entry& card : item["Cards"].entries) {
      kind.cards[card.key] = card.value.integer().value_or(0);
    }
  }
  return nodes.kinds.empty() ? std::nullopt : std::optional(nodes);
}

}  // namespace

std::string to_facts_file(const QueueFacts& queue) {
  Json head{{"Version", facts_version},
            {"Id", queue.id},
            {"Name", queue.name},
            {"SavedAt", format_rfc3339(queue.read_at)}};
  if (queue.allowlist() != Allowlist::Unknown) {
    head["Allowlisted"] = queue.allowlist() == Allowlist::Listed;
  }
  if (queue.quota) {
    head["Quota"] = {{"CPU", queue.quota->total.cpu},
                     {"Memory", queue.quota->total.memory_gib},
                     {"GPUs", queue.quota->total.gpus}};
  }
  if (queue.nodes() != nullptr) {
    add_nodes(*queue.nodes(), head);
  }
  Strings lines;
  for (const auto& [key, value] : head.items()) {
    lines.push_back(fmt::format("  \"{}\": {}", key, to_compact_json(value)));
  }
  return fmt::format("{{\n{}{}{}\n}}\n", join(lines, ",\n"), shapes_text("Offers", queue.offers),
                     shapes_text("Flavors", queue.flavors));
}

QueueFacts from_facts_file(const SourcePtr& source) {
  Diagnostics diagnostics;
  Node document = parse_yaml(source, diagnostics).value_or(Node());
  if (document["Version"].integer() > facts_version) {
    throw Error(ErrorKind::Invalid,
                fmt::format("{} is from a later version of ml_task", source->name),
                "upgrade ml_task, or save it again");
  }
  conform(document, facts_keys(), diagnostics);
  throw_if_errors(diagnostics, ErrorKind::Invalid, *source);
  QueueFacts queue{.id = document["Id"].text,
                   .name = document["Name"].text,
                   .offers = shapes_in(document, "Offers"),
                   .flavors = shapes_in(document, "Flavors"),
                   .read_at = parse_rfc3339(document["SavedAt"].text).value_or(Time())};
  if (const std::optional<Nodes> nodes = nodes_in(document)) {
    queue.kind = *nodes;
  } else if (const Node& listed = document["Allowlisted"]; !listed.is_empty()) {
    queue.kind = Catalog{.allowlist = listed.flag() ? Allowlist::Listed : Allowlist::NotListed};
  }
  if (const Node& quota = document["Quota"]; !quota.is_empty()) {
    queue.quota = {
        .total = {quota["CPU"].number().value_or(0), quota["Memory"].number().value_or(0)}};
    for (const Entry& gpus : quota["GPUs"].entries) {
      queue.quota->total.gpus[gpus.key] = gpus.value.number().value_or(0);
    }
  }
  return queue;
}

}  // namespace ml_task
