#include "server/scheduler/job_spec.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "http/message.hpp"
#include "server/api/api_error.hpp"
#include "task/launch_variables.hpp"
#include "util/json.hpp"
#include "util/unicode.hpp"

namespace ml_task::server {
namespace {

constexpr std::int64_t max_priority = 9;
constexpr std::size_t max_name_length = 200;
constexpr std::size_t max_description_length = 500;
constexpr std::int64_t max_seconds = 100'000'000;
constexpr std::int64_t max_replicas = 10'000;

constexpr auto frameworks = std::to_array<Named<Framework>>({
    {Framework::Custom, "Custom"},
    {Framework::PyTorchDDP, "PyTorch"},
    {Framework::TensorFlowPS, "TensorFlow"},
    {Framework::MPI, "MPI"},
    {Framework::Ray, "Ray"},
});

std::string required_text(JsonView parent, const char* key) {
  if (!parent[key].has_content()) {
    throw missing_parameter(key);
  }
  require_valid(parent[key].json().is_string(), key);
  return parent[key].text();
}

/// Returns 0 if the member is absent.
std::int64_t integer_up_to(JsonView parent, const char* key, std::int64_t max) {
  if (!parent[key].is_set()) {
    return 0;
  }
  const std::int64_t value = parent[key].integer().value_or(0);
  require_valid(parent[key].json().is_number_integer() && value >= 0 && value <= max, key);
  return value;
}

Duration seconds(JsonView parent, const char* key) {
  return std::chrono::seconds(integer_up_to(parent, key, max_seconds));
}

Size parse_flexible_size(JsonView claim) {
  const double gpus = claim["GpuCount"].number().value_or(0);
  require_valid(gpus >= 0 && gpus <= gpus_per_machine && gpus == std::floor(gpus), "GpuCount");
  Size size{.family = claim["Family"].text(),
            .cpu = claim["Cpu"].number().value_or(0),
            .memory_gib = claim["MemoryGiB"].number().value_or(0),
            .gpus = static_cast<std::int64_t>(gpus),
            .gpu_type = claim["GpuType"].text()};
  require_valid(size.cpu > 0, "Cpu");
  require_valid(size.memory_gib > 0, "MemoryGiB");
  require_valid(size.gpus == 0 || !size.family.empty(), "Family");
  return size;
}

RoleSpec parse_role(JsonView wire) {
  const JsonView resource = wire["Resource"];
  const JsonView claim = resource["FlexibleResourceClaim"];
  const std::string type = resource["Type"].text();
  RoleSpec role{.name = required_text(wire, "Name"),
                .replicas = integer_up_to(wire, "Replicas", max_replicas),
                .is_flexible = type.empty() ? claim.has_content() : type == "Flexible",
                .zone = resource["ZoneId"].text()};
  require_valid(is_identifier(replace_all(role.name, "-", "_")), "Roles.Name");
  require_valid(role.replicas > 0, "Replicas");
  require_valid(type.empty() || type == "Flexible" || type == "Preset", "Resource.Type");
  if (role.is_flexible) {
    role.size = parse_flexible_size(claim);
  } else {
    role.size.id = required_text(resource, "InstanceTypeId");
  }
  return role;
}

std::vector<RoleSpec> parse_roles(JsonView wire_roles) {
  std::vector<RoleSpec> roles;
  for (const JsonView wire : wire_roles.items()) {
    RoleSpec role = parse_role(wire);
    require_valid(std::ranges::count(roles, role.name, &RoleSpec::name) == 0, "Roles.Name");
    roles.push_back(std::move(role));
  }
  if (roles.empty()) {
    throw missing_parameter("ResourceConfig.Roles");
  }
  return roles;
}

/// Returns a path that identifies the storage's data, such as `Tos/BUCKET/PREFIX`.
std::string storage_path(JsonView storage) {
  // A type such as `NasAP` is the same storage, reached through an access point.
  const std::string type = replace_all(required_text(storage, "Type"), "AP", "");
  const JsonView config = storage["Config"][type];
  const JsonView bucket = type == "Tos" ? config : config["Tos"];
  if (bucket.is_set()) {
    return fmt::format("Tos/{}/{}", bucket["Bucket"].text(), bucket["Prefix"].text());
  }
  const std::string name = config["Id"].has_content() ? config["Id"].text() : config["Addr"].text();
  const std::string folder = name.empty() ? "default" : http::percent_encode(name);
  return fmt::format("{}/{}/{}", type, folder, config["SubPath"].text());
}

/// Escapes `..`, so that the result cannot lead out of the folder that it is put under.
std::string volume_of(JsonView storage) {
  Strings parts;
  for (const std::string& part : split(storage_path(storage), '/')) {
    if (!part.empty() && part != ".") {
      parts.push_back(part == ".." ? "%2E%2E" : part);
    }
  }
  return join(parts, "/");
}

void parse_runtime(JsonView config, JobSpec& spec) {
  spec.command = required_text(config, "Command");
  const std::optional<Framework> framework =
      value_named(frameworks, required_text(config, "Framework"));
  require_valid(framework.has_value(), "Framework");
  spec.framework = *framework;
  required_text(config["Image"], "Type");
  spec.image = required_text(config["Image"], "Url");
  for (const JsonView variable : config["Envs"].items()) {
    require_valid(is_identifier(variable["Name"].text()), "Envs.Name");
    spec.variables[variable["Name"].text()] = variable["Value"].text();
  }
  if (const std::optional<std::string> resumes = find_variable(spec.variables, resumes_variable)) {
    spec.resumed_job = resumes->substr(0, resumes->find(' '));
    require_valid(is_identifier(replace_all(spec.resumed_job, "-", "_")), resumes_variable);
  }
}

Mount parse_mount(JsonView storage) {
  Mount mount{.path = required_text(storage, "MountPath"),
              .volume = volume_of(storage),
              .read_only = storage["ReadOnly"].flag()};
  if (storage["Config"]["Nas"]["Addr"].has_content()) {
    Json without_id = storage.json();
    without_id["Config"]["Nas"].erase("Id");
    mount.volume_by_address = volume_of(JsonView(without_id));
  }
  require_valid(mount.path.starts_with('/'), "MountPath");
  return mount;
}

void parse_older_settings(JsonView older, JobSpec& spec) {
  spec.framework = value_named(framework_names, older["Framework"].text()).value_or(spec.framework);
  spec.is_private = older["AccessTypes"].texts() == Strings{"Private"} ||
                    older["EnableRangeType"].text() == "Private";
}

}  // namespace

Totals JobSpec::demand() const {
  Totals totals;
  for (const RoleSpec& role : roles) {
    const auto replicas = static_cast<double>(role.replicas);
    totals.cpu += role.size.cpu * replicas;
    totals.memory_gib += role.size.memory_gib * replicas;
    if (role.size.gpus > 0) {
      totals.gpus[role.size.gpu_type] += static_cast<double>(role.size.gpus) * replicas;
    }
  }
  return totals;
}

double JobSpec::whole_machines(const std::string& gpu_type) const {
  double machines = 0;
  for (const RoleSpec& role : roles) {
    if (role.size.gpu_type == gpu_type && role.size.gpus >= gpus_per_machine) {
      machines += static_cast<double>(role.replicas);
    }
  }
  return machines;
}

JobSpec parse_job_spec(JsonView request) {
  const JsonView resources = request["ResourceConfig"];
  const JsonView retry = request["RetryConfig"];
  JobSpec spec{.request = to_compact_json(request.json()),
               .name = request["Name"].text(),
               .queue_id = resources["ResourceQueueId"].text(),
               .priority = integer_up_to(resources, "Priority", max_priority),
               .has_reservation = resources["ResourceReservation"].flag(),
               .preemptible = resources["Preemptible"].flag(),
               .deadline = seconds(resources, "MaxRuntimeSeconds"),
               .holding = seconds(resources, "HoldingTimeSeconds"),
               .max_retries = integer_up_to(retry, "MaxRetryTimes", max_seconds),
               .retry_interval = seconds(retry, "IntervalSeconds"),
               .retry_triggers = retry["Triggers"].texts()};
  require_valid(count_characters(spec.name) <= max_name_length, "Name");
  require_valid(count_characters(request["Description"].text()) <= max_description_length,
                "Description");
  spec.roles = parse_roles(resources["Roles"]);
  parse_runtime(request["RuntimeConfig"], spec);
  parse_older_settings(request[older_settings_key], spec);
  for (const JsonView storage : request["StorageConfig"]["Storages"].items()) {
    spec.mounts.push_back(parse_mount(storage));
  }
  return spec;
}

}  // namespace ml_task::server
