#pragma once

#include <optional>
#include <string>

#include "config/profile.hpp"
#include "config/role.hpp"
#include "util/access_keys.hpp"
#include "util/text.hpp"

// Finds keys and regions wherever the vendor's tools keep them, and saves them as `volc` does.

namespace ml_task {

/// What proves who the user is.
struct Credentials {
  std::string origin;  ///< where they were found, for messages
  AccessKeys keys;     ///< empty for a role that is taken with an OIDC token
  std::optional<AssumedRole> role;
  Cloud cloud = Cloud::Volcengine;
  std::string region;  ///< set if their place names one too
  /// With these variables, a later search finds the same profile of the vendor's CLI, even if the
  /// user has made another one current meanwhile.
  Variables selection;
};

/// Looks where `volc` does: in the VOLC_ variables, and then in ~/.volc/credentials. If `--profile`
/// names a profile with its own section, that section wins, as a flag always wins over the
/// environment. Only then does it look where the vendor's other tools do. Throws Error if there are
/// no credentials, or if the first place that is in use has incomplete ones.
Credentials find_credentials(const Profile& profile, const Variables& environment);
/// Returns what find_credentials() does, but only if that comes from the vendor's other tools.
std::optional<Credentials> credentials_of_other_tools(const Profile& profile,
                                                      const Variables& environment);
/// Returns the region for a profile that names none. It is the one that goes with its credentials.
std::string implied_region(const Profile& profile, const Variables& environment);

Strings credential_sections(const Variables& environment);
/// Returns the section of ~/.volc that the profile's keys and region are saved in.
const std::string& section_of(const Profile& profile);
/// Returns the section's keys. A key that the section lacks is empty.
AccessKeys saved_keys(const std::string& section, const Variables& environment);
/// Returns the section's region, or else the default section's, or else the cloud's default.
std::string saved_region(const std::string& section, const Variables& environment,
                         Cloud cloud = Cloud::Volcengine);
/// Returns whether ~/.volc/config says `private = True`.
bool uses_private_network(const Variables& environment);
/// Returns whether ~/.volc/config is the JSON file of the vendor's older SDK, which has no regions.
bool has_json_config(const Variables& environment);

/// If has_json_config(), that file is left as it is, and the region is not saved.
void save_credentials(const std::string& section, const AccessKeys& keys, const std::string& region,
                      const Variables& environment);

/// Takes the name in any letter case. Throws Error if there is no such cloud.
Cloud cloud_named(const std::string& name);
/// Throws Error unless the keys are printable ASCII without spaces. `origin` is for the message.
void check_key_text(const AccessKeys& keys, const std::string& origin);
/// Throws Error unless the region can be part of a host name and of a header.
void check_region(const std::string& region);

}  // namespace ml_task
