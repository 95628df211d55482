#include "task/field_values.hpp"

#include <fmt/core.h>

namespace ml_task {

void read_value(const Node& node, std::string& value) {
  value = node.text;
}

void read_value(const Node& node, Strings& value) {
  value = node.texts();
}

void read_value(const Node& node, bool& value) {
  value = node.flag();
}

void read_value(const Node& node, std::int64_t& value) {
  value = node.integer().value_or(value);
}

void read_value(const Node& node, double& value) {
  value = node.number().value_or(value);
}

void read_value(const Node& node, Framework& value) {
  value = value_named(framework_names, node.text).value_or(value);
}

void read_value(const Node& node, StorageType& value) {
  value = value_named(storage_type_names, node.text).value_or(value);
}

void read_value(const Node& node, std::optional<std::int64_t>& value) {
  value = node.integer();
}

void read_value(const Node& node, std::optional<double>& value) {
  value = node.number();
}

void read_value(const Node& node, std::optional<Seconds>& value) {
  if (const std::optional<Duration> duration = node.duration()) {
    // It is rounded up, so that a short limit cannot become 0, which means no limit.
    value = std::chrono::ceil<Seconds>(*duration);
  }
}

void read_value(const Node& node, std::optional<AccessType>& value) {
  value = value_named(access_type_names, node.text);
}

void read_value(const Node& node, std::optional<CacheType>& value) {
  value = value_named(cache_type_names, node.text);
}

Node to_node(const std::string& value) {
  return Node::of_text(value);
}

Node to_node(const Strings& value) {
  Node list = Node::of_list();
  for (const std::string& text : value) {
    list.items.push_back(Node::of_text(text));
  }
  return list;
}

Node to_node(bool value) {
  return Node::of_literal(value ? "true" : "false");
}

Node to_node(std::int64_t value) {
  return Node::of_literal(std::to_string(value));
}

Node to_node(double value) {
  return Node::of_literal(fmt::format("{}", value));
}

Node to_node(Seconds value) {
  return to_node(std::int64_t{value.count()});
}

Node to_node(Framework value) {
  return Node::of_text(name_of(framework_names, value));
}

Node to_node(StorageType value) {
  return Node::of_text(name_of(storage_type_names, value));
}

Node to_node(AccessType value) {
  return Node::of_text(name_of(access_type_names, value));
}

Node to_node(CacheType value) {
  return Node::of_text(name_of(cache_type_names, value));
}

}  // namespace ml_task
