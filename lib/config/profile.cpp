#include "config/profile.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "config/credentials.hpp"
#include "config/locations.hpp"
#include "document/conform.hpp"
#include "document/edit.hpp"
#include "document/parse.hpp"
#include "document/render.hpp"
#include "shell/quoting.hpp"
#include "util/error.hpp"
#include "util/file_lock.hpp"

namespace ml_task {
namespace {

constexpr std::int64_t config_version = 1;

// clang-format off
Key make_config_keys() {
  using enum ValueType;
  return {.name = "config file", .type = Mapping, .help = "Settings for ml_task", .members = {
      {.name = "Version", .type = Integer, .help = "The version of this format; 1 if absent.", .minimum = 1},
      {.name = "DefaultProfile", .help = "The profile to use when none is named."},
      {.name = "Profiles", .type = Mapping, .help = "The profiles, by name.", .is_named = true, .members = {
          {.name = "Backend", .type = Choice, .help = "Where tasks run; `volc` if absent.", .choices = {"volc", "slurm"}},
          {.name = "Credentials", .help = "The section of `~/.volc/credentials` to use; if absent, the one with the profile's name, else `default`."},
          {.name = "Region", .help = "Such as `cn-beijing`."},
          {.name = "Endpoint", .help = "One base URL for the API, the log service and object storage, in place of the vendor's hosts."},
          {.name = "DefaultQueue", .help = "The name or id of the queue for tasks that name none."},
          {.name = "LogTopic", .help = "The id of the log service topic that holds the platform's history logs."},
          {.name = "RequestTimeout", .type = TimeSpan, .help = "The limit for one request. If absent it is 30 seconds, and 65 for a log search, which the service may work on for 55."},
          {.name = "LogLag", .type = TimeSpan, .help = "How late a log line may arrive. A task's last lines are awaited for this long; 10 seconds if absent."},
          {.name = "RetryLag", .type = TimeSpan, .help = "How long a retry that is due is awaited before the task counts as failed; 120 seconds if absent."},
          {.name = "MaxRequests", .type = Integer, .help = "How many requests may be under way at once; 32 if absent.", .minimum = 1, .maximum = 256},
          {.name = "MostRequests", .type = Integer, .help = "An older name for `MaxRequests`, which wins if both are given.", .minimum = 1, .maximum = 256},
          {.name = "Settle", .type = TimeSpan, .help = "How long a create with no clear reply is looked for before it is sent again; 30 seconds if absent."},
          {.name = "NoCheck", .type = Boolean, .help = "As `submit --no-check`."},
          {.name = "NoConvert", .type = Boolean, .help = "As `submit --no-convert`."},
          {.name = "IgnoreAccessType", .type = Boolean, .help = "As `submit --ignore-access-type`."},
          {.name = "CodeBucket", .help = "The TOS bucket that code is uploaded to."},
          {.name = "CodeLimit", .type = Gibibytes, .help = "The most code that a task may upload; 5 GiB if absent.", .minimum = 0, .maximum = 50},
          {.name = "Image", .help = "The image for `run`, `debug`, `shell` and `sbatch`."},
          {.name = "Mounts", .help = "Storages for `run`, `debug` and `shell`, each as `--mount` takes it.", .is_list = true},
          {.name = "TimeLimit", .type = TimeSpan, .help = "The deadline for `run`, `debug` and `shell`."},
          {.name = "Host", .help = "Slurm: the login node, as `ssh` takes it; this machine if absent."},
          {.name = "SshOptions", .help = "More arguments for `ssh`, to a login node or a dev box.", .is_list = true},
          {.name = "WorkDir", .help = "Slurm: a folder of yours that the compute nodes see; `~/ml_task` if absent."},
          {.name = "Setup", .help = "Slurm: bash that each instance runs first, such as `module load`. Its last status must be 0.", .is_prose = true},
          {.name = "Gres", .help = "Slurm: the cards' name, such as `gpu:a100` or `dcu`; if absent, the partition's only kind, else `gpu`."},
          {.name = "Account", .help = "Slurm: `--account`."},
          {.name = "Qos", .help = "Slurm: `--qos`."},
          {.name = "Comment", .help = "Slurm: `--comment`, by which some sites bill.", .is_prose = true},
          {.name = "CoresPerCard", .type = Number, .help = "Slurm: a role with cards gets this many cores for each, whatever its file says.", .minimum = 1},
          {.name = "SbatchOptions", .help = "Slurm: more `#SBATCH` lines, such as `--constraint=a100`.", .is_list = true},
          {.name = "Flavors", .type = Mapping, .help = "Slurm: what a named flavor is here; if absent, its size on Volcengine.", .is_named = true, .members = {
              {.name = "CPU", .type = Number, .help = "Cores.", .required = true, .minimum = 1},
              {.name = "Memory", .type = Gibibytes, .help = "Memory in GiB.", .required = true, .minimum = 0.001},
              {.name = "GPUNum", .type = Integer, .help = "Cards.", .minimum = 0},
          }},
          {.name = "Container", .type = Choice, .help = "Slurm: what runs the task's image; `none` if absent.", .choices = {"none", "apptainer", "pyxis"}},
          {.name = "Paths", .help = "Slurm, with a container: for each `MountPath`, the cluster's folder to put there.", .is_named = true},
      }},
  }};
}
// clang-format on

Node read_config(const Variables& environment, Diagnostics& diagnostics) {
  const bool has_place =
      find_variable(environment, "HOME") || find_variable(environment, "XDG_CONFIG_HOME");
  if (!has_place || !path_exists(config_file(environment))) {
    return {};
  }
  SourcePtr source;
  try {
    source = read_source(config_file(environment));
  } catch (const Error& error) {
    throw Error(ErrorKind::Configuration, error.what(), error.hint());
  }
  Node document = parse_yaml(source, diagnostics).value_or(Node{});
  if (const auto version = document["Version"].integer(); version > config_version) {
    throw Error(ErrorKind::Configuration,
                fmt::format("{} has version {}, and this ml_task reads up to {}", source->name,
                            *version, config_version),
                "upgrade ml_task");
  }
  conform(document, config_keys(), diagnostics);
  throw_if_errors(diagnostics, ErrorKind::Configuration, *source);
  return document;
}

Strings names_in(const Node& config, const Variables& environment) {
  Strings names{default_profile, local_profile};
  Strings more = credential_sections(environment);
  std::ranges::transform(config["Profiles"].entries, std::back_inserter(more), &Entry::key);
  for (const std::string& name : more) {
    if (std::ranges::count(names, name) == 0) {
      names.push_back(name);
    }
  }
  return names;
}

void require_known(const std::string& name, const Node& config, const Variables& environment) {
  // The credentials file is read only if it has to be.
  if (name == default_profile || name == local_profile ||
      config["Profiles"].find(name) != nullptr) {
    return;
  }
  if (const Strings known = names_in(config, environment); std::ranges::count(known, name) == 0) {
    throw Error(ErrorKind::Configuration, fmt::format("there is no profile `{}`", name),
                fmt::format("use {}, or make it with `ml_task configure --profile {}`",
                            list_choices(known), shell_quote(name)));
  }
}

SlurmSite bind_site(const Node& entry) {
  const std::string& container = entry["Container"].text;
  SlurmSite site{.host = entry["Host"].text,
                 .ssh_options = entry["SshOptions"].texts(),
                 .work_dir = entry["WorkDir"].is_empty() ? "~/ml_task" : entry["WorkDir"].text,
                 .setup = entry["Setup"].text,
                 .gres = entry["Gres"].text,
                 .account = entry["Account"].text,
                 .qos = entry["Qos"].text,
                 .comment = entry["Comment"].text,
                 .cores_per_card = entry["CoresPerCard"].number(),
                 .sbatch_options = entry["SbatchOptions"].texts(),
                 .container = container == "apptainer"
                                  ? Container::Apptainer
                                  : (container == "pyxis" ? Container::Pyxis : Container::None)};
  for (const Entry& flavor : entry["Flavors"].entries) {
    site.flavors.push_back({flavor.key, flavor.value["CPU"].number().value_or(0),
                            flavor.value["Memory"].number().value_or(0),
                            flavor.value["GPUNum"].integer().value_or(0)});
  }
  for (const Entry& path : entry["Paths"].entries) {
    site.paths[path.key] = path.value.text;
  }
  return site;
}

/// A profile's settings, with the environment over them.
class Settings {
 public:
  Settings(const Node& profile, const Variables& environment)
      : profile_(profile), environment_(environment) {}

  [[nodiscard]] std::string text(const char* variable, const char* key) const {
    return std::string(trim(find_variable(environment_, variable).value_or(profile_[key].text)));
  }

  [[nodiscard]] bool flag(const char* variable, const char* key) const {
    const std::string value = text(variable, key);
    if (!value.empty() && !parse_boolean(value)) {
      throw Error(ErrorKind::Configuration, fmt::format("{} is `{}`", variable, value),
                  "set it to 1 or 0");
    }
    return parse_boolean(value).value_or(false);
  }

  [[nodiscard]] std::optional<Duration> duration(const char* variable, const char* key) const {
    const std::string value = text(variable, key);
    if (!value.empty() && parse_duration(value).value_or(Duration::zero()) <= Duration::zero()) {
      throw Error(ErrorKind::Configuration, fmt::format("{} or `{}` is `{}`", variable, key, value),
                  "give a duration above zero, such as 30s");
    }
    return parse_duration(value);
  }

  /// As duration(), but it may be zero.
  [[nodiscard]] std::optional<Duration> lag(const char* variable, const char* key) const {
    const std::string value = text(variable, key);
    if (!value.empty() && !parse_duration(value)) {
      throw Error(ErrorKind::Configuration, fmt::format("{} or `{}` is `{}`", variable, key, value),
                  "give a duration, such as 30s");
    }
    return parse_duration(value);
  }

 private:
  const Node& profile_;
  const Variables& environment_;
};

}  // namespace

const Key& config_keys() {
  static const Key table = make_config_keys();
  return table;
}

Profile load_profile(const std::optional<std::string>& flag, const Variables& environment,
                     Diagnostics& warnings, Existence existence) {
  const Node config = read_config(environment, warnings);
  Profile profile{.name = flag.value_or(""), .named_by_flag = flag.has_value()};
  if (!flag) {
    profile.name = Settings(config, environment).text("ML_TASK_PROFILE", "DefaultProfile");
  }
  if (profile.name.empty()) {
    profile.name = default_profile;
  }
  if (existence == Existence::Required) {
    require_known(profile.name, config, environment);
  } else if (profile.name.find_first_of("[]\r\n") != std::string::npos ||
             trim(profile.name) != profile.name) {
    throw Error(ErrorKind::Invalid, fmt::format("a profile cannot be named `{}`", profile.name),
                "use letters, digits, `-` and `_`");
  }

  const Node& entry = config["Profiles"][profile.name];
  const Settings settings(entry, environment);
  profile.default_queue = entry["DefaultQueue"].text;
  profile.request_timeout = settings.duration("ML_TASK_REQUEST_TIMEOUT", "RequestTimeout");
  profile.log_lag = settings.lag("ML_TASK_LOG_LAG", "LogLag");
  profile.retry_lag = settings.lag("ML_TASK_RETRY_LAG", "RetryLag");
  for (const char* const key : {"MostRequests", "MaxRequests"}) {
    profile.max_requests = entry[key].integer().value_or(profile.max_requests);
  }
  profile.settle = settings.duration("ML_TASK_SETTLE", "Settle").value_or(profile.settle);
  profile.no_check = settings.flag("ML_TASK_NO_CHECK", "NoCheck");
  profile.no_convert = settings.flag("ML_TASK_NO_CONVERT", "NoConvert");
  profile.ignore_access_type = settings.flag("ML_TASK_IGNORE_ACCESS_TYPE", "IgnoreAccessType");
  if (const std::optional<double> gibibytes = entry["CodeLimit"].number()) {
    profile.code_limit = static_cast<std::uint64_t>(*gibibytes * (1U << 30U));
  }
  profile.image = entry["Image"].text;
  profile.mounts = entry["Mounts"].texts();
  profile.time_limit = entry["TimeLimit"].duration();
  profile.slurm = bind_site(entry);
  if (profile.name == local_profile) {
    profile.backend = BackendKind::Local;
    return profile;
  }
  profile.backend = entry["Backend"].text == "slurm" ? BackendKind::Slurm : BackendKind::Volc;
  profile.credentials = entry["Credentials"].text;
  profile.endpoint = settings.text("ML_TASK_ENDPOINT", "Endpoint");
  profile.log_topic = settings.text("ML_TASK_LOG_TOPIC", "LogTopic");
  profile.code_bucket = settings.text("ML_TASK_CODE_BUCKET", "CodeBucket");
  profile.region = settings.text("VOLC_REGION", "Region");
  if (profile.region.empty()) {
    profile.region =
        saved_region(profile.credentials.empty() ? profile.name : profile.credentials, environment);
  }
  return profile;
}

Strings profile_names(const Variables& environment) {
  Diagnostics ignored;
  return names_in(read_config(environment, ignored), environment);
}

void save_profile_setting(const std::string& profile, const std::string& key,
                          const std::string& value, const Variables& environment) {
  const Path path = config_file(environment);
  make_directories(path.parent_path());
  const FileLock lock = FileLock::acquire(path.parent_path() / ".lock");
  const SourcePtr source =
      make_source(path, read_file(path).value_or(fmt::format("Version: {}\n", config_version)));
  Diagnostics diagnostics;
  const Node document = parse_yaml(source, diagnostics).value_or(Node());
  throw_if_errors(diagnostics, ErrorKind::Configuration, *source);
  replace_file(path, with_value(source, document, {"Profiles", profile, key}, value), true);
}

}  // namespace ml_task
