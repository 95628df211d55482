#pragma once

#include <map>
#include <optional>
#include <string>

// Reads environment variables.

namespace ml_task {

/// Environment variables by name.
using Variables = std::map<std::string, std::string>;

Variables process_environment();
/// Treats an empty variable as unset, because CI systems set a variable with no value to "".
std::optional<std::string> find_variable(const Variables& variables, const std::string& name);

}  // namespace ml_task
