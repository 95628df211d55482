#pragma once

#include <optional>
#include <string>
#include <vector>

#include "config/credentials.hpp"

// Reads access keys from environment variables.

namespace ml_task {

/// The variables that together hold one set of keys. Of each list, the first that is set counts.
struct KeyVariables {
  Strings id;
  Strings secret;
  Strings session_token;
};

/// Returns the trimmed value of the first variable that has one, or an empty string.
std::string first_variable(const Strings& names, const Variables& environment);

/// Returns the keys of the first set that is in use. Sets are never mixed, since their halves
/// could belong to different accounts. Throws Error if only half of that set is there.
std::optional<Credentials> keys_in_variables(const std::vector<KeyVariables>& sets,
                                             const Variables& environment);

}  // namespace ml_task
