#include "server/scheduler/job_spec.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "http/message.hpp"
#include "server/api/api_error.hpp"
#include "util/json.hpp"
#include "util/unicode.hpp"

namespace ml_task::server {
namespace {

constexpr std::int64_t default_priority = 4;
constexpr std::int64_t max_seconds = 100'000'000;
constexpr std::int64_t max_replicas = 10'000;

constexpr auto frameworks = std::to_array<Named<Framework>>({
    {Framework::Custom, "Custom"},
    {Framework::PyTorchDDP, "PyTorch"},
    {Framework::TensorFlowPS, "TensorFlow"},
    {Framework::MPI, "MPI"},
    {Framework::Ray, "Ray"},
});

void require(bool holds, std::string_view parameter) {
  if (!holds) {
    throw invalid_parameter(
        fmt::format("A parameter specified in the request is not valid: {}", parameter));
  }
}

std::string required_text(JsonView parent, const char* key) {
  if (!parent[key].has_content()) {
    throw missing_parameter(key);
  }
  require(parent[key].json().is_string(), key);
  return parent[key].text();
}

std::int64_t integer_up_to(JsonView parent, const char* key, std::int64_t most) {
  const std::int64_t value = parent[key].integer().value_or(0);
  require(!parent[key].is_set() ||
              (parent[key].json().is_number_integer() && value >= 0 && value <= most),
          key);
  return value;
}

Duration seconds(JsonView parent, const char* key) {
  return std::chrono::seconds(integer_up_to(parent, key, max_seconds));
}

RoleSpec parse_role(JsonView wire) {
  const JsonView resource = wire["Resource"];
  const JsonView claim = resource["FlexibleResourceClaim"];
  const std::string type = resource["Type"].text();
  RoleSpec role{.name = required_text(wire, "Name"),
                .replicas = integer_up_to(wire, "Replicas", max_replicas),
                .is_flexible = type.empty() ? claim.has_content() : type == "Flexible",
                .zone = resource["ZoneId"].text()};
  require(is_identifier(replace_all(role.name, "-", "_")), "Roles.Name");
  require(role.replicas > 0, "Replicas");
  require(type.empty() || type == "Flexible" || type == "Preset", "Resource.Type");
  if (!role.is_flexible) {
    role.size.id = required_text(resource, "InstanceTypeId");
    return role;
  }
  const double gpus = claim["GpuCount"].number().value_or(0);
  require(gpus >= 0 && gpus <= 8 && gpus == std::floor(gpus), "GpuCount");
  role.size = {.family = claim["Family"].text(),
               .cpu = claim["Cpu"].number().value_or(0),
               .memory_gib = claim["MemoryGiB"].number().value_or(0),
               .gpus = static_cast<std::int64_t>(gpus),
               .gpu_type = claim["GpuType"].text()};
  require(role.size.cpu > 0, "Cpu");
  require(role.size.memory_gib > 0, "MemoryGiB");
  require(role.size.gpus == 0 || !role.size.family.empty(), "Family");
  return role;
}

/// Each part is escaped, so the result cannot lead out of the folder that it is put under.
std::string volume_of(JsonView storage) {
  const std::string type = replace_all(required_text(storage, "Type"), "AP", "");
  const JsonView config = storage["Config"][type];
  const JsonView bucket = type == "Tos" ? config : config["Tos"];
  const std::string name = config["Id"].has_content() ? config["Id"].text() : config["Addr"].text();
  const std::string path =
      bucket.is_set()
          ? fmt::format("Tos/{}/{}", bucket["Bucket"].text(), bucket["Prefix"].text())
          : fmt::format("{}/{}/{}", type, name.empty() ? "default" : http::percent_encode(name),
                        config["SubPath"].text());
  Strings parts;
  for (const std::string& part : split(path, '/')) {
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
  require(framework.has_value(), "Framework");
  spec.framework = *framework;
  required_text(config["Image"], "Type");
  spec.image = required_text(config["Image"], "Url");
  for (const JsonView variable : config["Envs"].items()) {
    require(is_identifier(variable["Name"].text()), "Envs.Name");
    spec.variables[variable["Name"].text()] = variable["Value"].text();
  }
}

void size_role(RoleSpec& role, const Scenario& scenario, const Queue* queue) {
  if (!role.is_flexible) {
    const Size* const flavor = scenario.find_flavor(role.size.id);
    require(flavor != nullptr || queue == nullptr, "InstanceTypeId " + role.size.id);
    role.size = flavor == nullptr ? role.size : *flavor;
    return;
  }
  if (!scenario.allowlisted) {
    throw invalid_parameter("Customized resource spec is not allowed");
  }
  if (queue == nullptr) {
    return;
  }
  Size& size = role.size;
  for (const std::vector<Size>* const known : {&scenario.flavors, &queue->offers}) {
    if (const auto relative = std::ranges::find(*known, size.family, &Size::family);
        relative != known->end()) {
      size.gpu_type = relative->gpu_type;
    }
  }
  const auto is_asked_for = [&](const Size& offer) {
    constexpr double rounding = 0.001;
    return (size.family.empty() ? offer.gpu_type.empty() : offer.family == size.family) &&
           offer.gpus == size.gpus && std::abs(offer.cpu - size.cpu) < rounding &&
           std::abs(offer.memory_gib - size.memory_gib) < rounding;
  };
  require(!scenario.enforce_offers || std::ranges::any_of(queue->offers, is_asked_for),
          "FlexibleResourceClaim");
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
    machines += role.size.gpu_type == gpu_type && role.size.gpus >= gpus_per_machine
                    ? static_cast<double>(role.replicas)
                    : 0;
  }
  return machines;
}

JobSpec parse_job_spec(JsonView request) {
  const JsonView resources = request["ResourceConfig"];
  const JsonView retry = request["RetryConfig"];
  JobSpec spec{.request = to_compact_json(request.json()),
               .name = request["Name"].text(),
               .queue_id = resources["ResourceQueueId"].text(),
               .priority = integer_up_to(resources, "Priority", 9),
               .preemptible = resources["Preemptible"].flag(),
               .deadline = seconds(resources, "MaxRuntimeSeconds"),
               .holding = seconds(resources, "HoldingTimeSeconds"),
               .max_retries = integer_up_to(retry, "MaxRetryTimes", max_seconds),
               .retry_interval = seconds(retry, "IntervalSeconds"),
               .retry_triggers = retry["Triggers"].texts()};
  spec.priority = spec.priority == 0 ? default_priority : spec.priority;
  require(count_characters(spec.name) <= 200, "Name");
  require(count_characters(request["Description"].text()) <= 500, "Description");
  for (const JsonView wire : resources["Roles"].items()) {
    RoleSpec role = parse_role(wire);
    require(std::ranges::count(spec.roles, role.name, &RoleSpec::name) == 0, "Roles.Name");
    spec.roles.push_back(std::move(role));
  }
  if (spec.roles.empty()) {
    throw missing_parameter("ResourceConfig.Roles");
  }
  parse_runtime(request["RuntimeConfig"], spec);
  const JsonView older = request[older_settings_key];
  spec.framework = value_named(framework_names, older["Framework"].text()).value_or(spec.framework);
  spec.is_private = older["AccessTypes"].texts() == Strings{"Private"} ||
                    older["EnableRangeType"].text() == "Private";
  for (const JsonView storage : request["StorageConfig"]["Storages"].items()) {
    spec.mounts.push_back(
        {required_text(storage, "MountPath"), volume_of(storage), storage["ReadOnly"].flag()});
    require(spec.mounts.back().path.starts_with('/'), "MountPath");
  }
  return spec;
}

void admit_to_scenario(JobSpec& spec, const Scenario& scenario, bool rehearsal) {
  const Queue* const queue = scenario.find_queue(spec.queue_id);
  if (queue == nullptr && !spec.queue_id.empty() && !rehearsal) {
    throw not_found("resource queue " + spec.queue_id);
  }
  for (RoleSpec& role : spec.roles) {
    size_role(role, scenario, queue);
    require(queue == nullptr || role.zone.empty() || role.zone == queue->zone, "ZoneId");
  }
}

void require_within_quota(const JobSpec& spec, const Scenario& scenario) {
  const Queue* const queue = scenario.find_queue(spec.queue_id);
  if (queue != nullptr && queue->quota && !spec.preemptible &&
      !spec.demand().fits_in(*queue->quota)) {
    throw ApiError(400, "QuotaExceeded",
                   "Operation is denied: The requested resources exceed the upper limit");
  }
}

JobSpec spec_of(const EarlierTask& task, const Scenario& scenario) {
  const Json role{{"Name", "worker"},
                  {"Replicas", task.replicas},
                  {"Resource", {{"Type", "Preset"}, {"InstanceTypeId", task.flavor}}}};
  Json request{
      {"Name", task.name},
      {"ResourceConfig", {{"ResourceQueueId", task.queue_id}, {"Roles", Json::array({role})}}},
      {"RuntimeConfig",
       {{"Command", "sleep inf"},
        {"Framework", "Custom"},
        {"Image", {{"Type", "Public"}, {"Url", "python:3.10"}}}}}};
  request["ResourceConfig"]["Priority"] = task.priority == 0 ? default_priority : task.priority;
  JobSpec spec = parse_job_spec(JsonView(request));
  spec.creator = task.user;
  admit_to_scenario(spec, scenario, false);
  return spec;
}

}  // namespace ml_task::server
