#pragma once

#include <optional>
#include <string>

#include "config/credentials.hpp"

// Finds credentials where the vendor's current SDKs and CLIs keep them: in variables, and in the
// CLI's config.json. A function returns nothing if its place is not in use, and throws Error if it
// is in use but gives no credentials.

namespace ml_task {

/// Reads the variables for access keys, and then those for OIDC.
std::optional<Credentials> credentials_in_variables(Cloud cloud, const Variables& environment);
/// Reads the CLI's profile of that name. If `name` is empty, it reads the one that the CLI would.
std::optional<Credentials> credentials_in_cli_file(Cloud cloud, const std::string& name,
                                                   const Variables& environment);

/// Returns the region that the cloud's variables name, or an empty string.
std::string region_in_variables(Cloud cloud, const Variables& environment);
/// Throws Error if the variables ask for the role of this machine, which we do not support.
void refuse_machine_role(Cloud cloud, const Variables& environment);

}  // namespace ml_task
