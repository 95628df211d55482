#include "config/credentials.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "config/ini_file.hpp"
#include "config/locations.hpp"
#include "util/error.hpp"
#include "util/file_lock.hpp"

namespace ml_task {
namespace {

constexpr const char* configure_hint =
    "run `ml_task configure`, or set VOLC_ACCESSKEY and VOLC_SECRETKEY; to run tasks on this "
    "machine with no account, add `--profile local`";

/// Returns an empty file if there is no home, so that keys in the environment are enough.
IniFile volc_file(const char* name, const Variables& environment) {
  return find_variable(environment, "HOME") ? IniFile(volc_directory(environment) / name)
                                            : IniFile();
}

std::string variable(const Variables& environment, const char* name) {
  return std::string(trim(find_variable(environment, name).value_or("")));
}

/// Returns nothing if neither variable is set. Throws Error if only one is.
std::optional<AccessKeys> keys_in_variables(const char* id_name, const char* secret_name,
                                            const Variables& environment) {
  AccessKeys keys{.id = variable(environment, id_name),
                  .secret = variable(environment, secret_name),
                  .session_token = variable(environment, "VOLC_SESSION_TOKEN")};
  if (keys.id.empty() && keys.secret.empty()) {
    return std::nullopt;
  }
  if (keys.id.empty() || keys.secret.empty()) {
    const char* const present = keys.id.empty() ? secret_name : id_name;
    const char* const missing = keys.id.empty() ? id_name : secret_name;
    throw Error(ErrorKind::Configuration, fmt::format("{} is set, but {} is not", present, missing),
                "set both, or neither to use ~/.volc/credentials");
  }
  check_key_text(keys, "the environment");
  return keys;
}

/// The two spellings are never mixed, since their halves could belong to different accounts.
std::optional<AccessKeys> keys_in_environment(const Variables& environment) {
  if (auto keys = keys_in_variables("VOLC_ACCESSKEY", "VOLC_SECRETKEY", environment)) {
    return keys;
  }
  return keys_in_variables("VOLC_ACCESS_KEY_ID", "VOLC_SECRET_ACCESS_KEY", environment);
}

/// Returns the section that the profile names, or else the one with the profile's own name.
std::optional<std::string> own_section(const Profile& profile, const Variables& environment) {
  if (!profile.credentials.empty()) {
    return profile.credentials;
  }
  if (volc_file("credentials", environment).has_section(profile.name)) {
    return profile.name;
  }
  return std::nullopt;
}

AccessKeys keys_in_section(const std::string& section, const Variables& environment) {
  AccessKeys keys = saved_keys(section, environment);
  const std::string origin = fmt::format("section [{}] of ~/.volc/credentials", section);
  if (keys.id.empty() && keys.secret.empty()) {
    throw Error(ErrorKind::Configuration,
                fmt::format("no credentials in the environment or in {}", origin), configure_hint);
  }
  if (keys.id.empty() || keys.secret.empty()) {
    throw Error(ErrorKind::Configuration,
                fmt::format("{} has no `{} = ...` line", origin,
                            keys.id.empty() ? "access_key_id" : "secret_access_key"),
                configure_hint);
  }
  check_key_text(keys, origin);
  return keys;
}

}  // namespace

AccessKeys find_keys(const Profile& profile, const Variables& environment) {
  const bool flag_picks_section = profile.named_by_flag && own_section(profile, environment);
  if (!flag_picks_section) {
    if (const std::optional<AccessKeys> keys = keys_in_environment(environment)) {
      return *keys;
    }
  }
  return keys_in_section(own_section(profile, environment).value_or(default_profile), environment);
}

Strings credential_sections(const Variables& environment) {
  return volc_file("credentials", environment).sections();
}

AccessKeys saved_keys(const std::string& section, const Variables& environment) {
  const IniFile file = volc_file("credentials", environment);
  return {.id = file.get(section, "access_key_id"),
          .secret = file.get(section, "secret_access_key"),
          .session_token = file.get(section, "session_token")};
}

std::string saved_region(const std::string& section, const Variables& environment) {
  const IniFile file = volc_file("config", environment);
  std::string region = file.get(section, "region");
  if (region.empty()) {
    region = file.get(default_profile, "region");
  }
  return region.empty() ? default_region : region;
}

void save_credentials(const std::string& section, const AccessKeys& keys, const std::string& region,
                      const Variables& environment) {
  const Path directory = volc_directory(environment);
  make_directories(directory);
  const FileLock lock = FileLock::acquire(directory / ".ml_task.lock");

  IniFile credentials(directory / "credentials");
  credentials.set(section, "access_key_id", keys.id);
  credentials.set(section, "secret_access_key", keys.secret);
  credentials.erase(section, "session_token");
  if (!keys.session_token.empty()) {
    credentials.set(section, "session_token", keys.session_token);
  }
  credentials.save();

  IniFile config(directory / "config");
  config.set(section, "region", region);
  config.save();
}

void check_key_text(const AccessKeys& keys, const std::string& origin) {
  const auto is_odd = [](char byte) { return byte <= ' ' || byte > '~'; };
  if (std::ranges::any_of(keys.id + keys.secret + keys.session_token, is_odd)) {
    throw Error(
        ErrorKind::Configuration,
        fmt::format("a key from {} holds a space, or a character that is not ASCII", origin),
        "copy it again from the console, without quotes or spaces");
  }
}

void check_region(const std::string& region) {
  if (region.empty() ||
      region.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") != std::string::npos) {
    throw Error(
        ErrorKind::Configuration, fmt::format("`{}` is not a region", region),
        "give one such as `cn-beijing`, in VOLC_REGION, the profile or `ml_task configure`");
  }
}

}  // namespace ml_task
