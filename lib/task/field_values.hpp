#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "document/node.hpp"
#include "task/task.hpp"

// Converts between a node and each type that a simple member of Task can have.

namespace ml_task {

// Each of these expects a member that still has its default. If the node is absent or was rejected,
// the member keeps that default.
void read_value(const Node& node, std::string& value);
void read_value(const Node& node, Strings& value);
void read_value(const Node& node, bool& value);
void read_value(const Node& node, std::int64_t& value);
void read_value(const Node& node, double& value);
void read_value(const Node& node, Framework& value);
void read_value(const Node& node, StorageType& value);
void read_value(const Node& node, std::optional<std::int64_t>& value);
void read_value(const Node& node, std::optional<double>& value);
void read_value(const Node& node, std::optional<Seconds>& value);
void read_value(const Node& node, std::optional<AccessType>& value);
void read_value(const Node& node, std::optional<CacheType>& value);

Node to_node(const std::string& value);
Node to_node(const Strings& value);
Node to_node(bool value);
Node to_node(std::int64_t value);
Node to_node(double value);
Node to_node(Seconds value);
Node to_node(Framework value);
Node to_node(StorageType value);
Node to_node(AccessType value);
Node to_node(CacheType value);

template <typename Value>
Node to_node(const std::optional<Value>& value) {
  return value ? to_node(*value) : Node();
}

}  // namespace ml_task
