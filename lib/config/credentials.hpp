#pragma once

#include <optional>
#include <string>

#include "config/profile.hpp"
#include "util/access_keys.hpp"
#include "util/text.hpp"

// Keys and regions, kept in ~/.volc as the vendor's CLI keeps them.

namespace ml_task {

/// The keys in the environment, else those in the file; but a section that `--profile` picks beats
/// the environment, as any flag does. Throws Error if there are none, or only half a pair.
AccessKeys find_keys(const Profile& profile, const Variables& environment);

Strings credential_sections(const Variables& environment);
/// Empty members if the section has none.
AccessKeys saved_keys(const std::string& section, const Variables& environment);
/// The section's region, else the default section's, else the vendor's default.
std::string saved_region(const std::string& section, const Variables& environment);

void save_credentials(const std::string& section, const AccessKeys& keys, const std::string& region,
                      const Variables& environment);

/// Throws Error unless the keys are printable ASCII without spaces. `origin` is for the message.
void check_key_text(const AccessKeys& keys, const std::string& origin);
/// Throws Error unless it is fit for a host name and a header, of which it becomes part.
void check_region(const std::string& region);

}  // namespace ml_task
