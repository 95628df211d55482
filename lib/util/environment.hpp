#pragma once

#include <map>
#include <optional>
#include <string>

namespace ml_task {

/// Environment variables by name.
using Variables = std::map<std::string, std::string>;

Variables process_environment();
/// An empty variable counts as unset, as CI systems set those that have no value.
std::optional<std::string> find_variable(const Variables& variables, const std::string& name);

}  // namespace ml_task
