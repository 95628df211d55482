#pragma once

#include <optional>
#include <string>

#include "config/profile.hpp"
#include "util/access_keys.hpp"
#include "util/text.hpp"

// Keys and regions, kept in ~/.volc as the vendor's CLI keeps them.

namespace ml_task {

/// Returns the keys in the environment, or else those in ~/.volc/credentials. If `--profile` names
/// a profile with its own section, that section wins, as a flag always wins over the environment.
/// Throws Error if there are no keys, or only half a pair.
AccessKeys find_keys(const Profile& profile, const Variables& environment);

Strings credential_sections(const Variables& environment);
/// Returns the section's keys. A key that the section lacks is empty.
AccessKeys saved_keys(const std::string& section, const Variables& environment);
/// Returns the section's region, or else the default section's, or else the vendor's default.
std::string saved_region(const std::string& section, const Variables& environment);

void save_credentials(const std::string& section, const AccessKeys& keys, const std::string& region,
                      const Variables& environment);

/// Throws Error unless the keys are printable ASCII without spaces. `origin` is for the message.
void check_key_text(const AccessKeys& keys, const std::string& origin);
/// Throws Error unless the region can be part of a host name and of a header.
void check_region(const std::string& region);

}  // namespace ml_task
