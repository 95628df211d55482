#include "backends/volc/wire_task.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "backends/volc/wire_storage.hpp"
#include "resources/offers.hpp"

namespace ml_task::volc {
namespace {

constexpr auto wire_frameworks = std::to_array<Named<Framework>>({
    {Framework::Custom, "Custom"},
    {Framework::PyTorchDDP, "PyTorch"},
    {Framework::TensorFlowPS, "TensorFlow"},
    {Framework::MPI, "MPI"},
    {Framework::Horovod, "MPI"},
    {Framework::Ray, "Ray"},
});

void put(Json& object, const char* key, const std::string& text) {
  if (!text.empty()) {
    object[key] = text;
  }
}

void put(Json& object, const char* key, const std::optional<Seconds>& duration) {
  if (duration) {
    object[key] = duration->count();
  }
}

void put_block(Json& object, const char* key, Json block) {
  if (!block.empty()) {
    object[key] = std::move(block);
  }
}

std::optional<Seconds> seconds_of(JsonView value) {
  const std::optional<std::int64_t> count = value.integer();
  return count ? std::optional(Seconds(*count)) : std::nullopt;
}

Strings renamed(Strings words, const char* from, const char* to) {
  std::ranges::replace(words, std::string(from), std::string(to));
  return words;
}

/// One that both the queue and the size are in, as far as either is known.
std::string choose_zone(const Shape* shape, const QueueFacts& queue) {
  const Strings none;
  const Strings& wanted = shape == nullptr ? none : shape->zones;
  const auto shared = std::ranges::find_first_of(queue.zones, wanted);
  if (shared != queue.zones.end()) {
    return *shared;
  }
  const Strings& either = queue.zones.empty() ? wanted : queue.zones;
  return either.empty() ? "" : either.front();
}

Json resource_to_wire(const Role& role, const QueueFacts& queue) {
  if (const NamedFlavor* const flavor = role.flavor()) {
    Json resource{{"Type", "Preset"}, {"InstanceTypeId", flavor->id}};
    put(resource, "ZoneId", choose_zone(queue.find_flavor(flavor->id), queue));
    return resource;
  }
  const ResourceSpec& spec = *role.spec();
  const Shape* const offer = find_offer(spec, queue);
  Json claim = Json::object();
  put(claim, "Family", spec.family);
  claim["Cpu"] = json_number(spec.cpu);
  claim["MemoryGiB"] = json_number(spec.memory_gib);
  if (!spec.family.empty()) {
    claim["GpuCount"] = spec.gpus;
  }
  if (spec.gpus > 0) {
    put(claim, "GpuType", queue.gpu_type_of(spec.family));
  }
  if (offer != nullptr && offer->rdma_interfaces > 0) {
    claim["RdmaEniCount"] = offer->rdma_interfaces;
  }
  Json resource{{"Type", "Flexible"}, {"FlexibleResourceClaim", std::move(claim)}};
  put(resource, "ZoneId", choose_zone(offer, queue));
  return resource;
}

Json resource_config(const Task& task, const QueueFacts& queue) {
  Json config = Json::object();
  put(config, "ResourceQueueId", task.queue_id);
  for (const Role& role : task.roles) {
    config["Roles"].push_back({{"Name", role.name},
                               {"Replicas", role.replicas},
                               {"Resource", resource_to_wire(role, queue)}});
  }
  put(config, "MaxRuntimeSeconds", task.deadline);
  put(config, "HoldingTimeSeconds", task.exit_delay);
  config["Preemptible"] = task.preemptible;
  if (task.priority) {
    config["Priority"] = *task.priority;
  }
  return config;
}

const char* image_type(const Task& task) {
  const std::string host = task.image_url.substr(0, task.image_url.find('/'));
  if (task.image_url.empty() || (host.starts_with("vemlp-") && host.ends_with(".volces.com"))) {
    return "Prebuild";
  }
  return host.ends_with(".cr.volces.com") ? "VolcEngine" : "Public";
}

Json runtime_config(const Task& task) {
  Json credential = Json::object();
  put(credential, "RegistryUsername", task.registry_username);
  put(credential, "RegistryToken", task.registry_token);
  Json image{{"Type", image_type(task)}, {"Url", task.image()}};
  put_block(image, "Credential", std::move(credential));

  const std::string framework = name_of(wire_frameworks, task.framework);
  Json config{{"Command", task.command()},
              {"Framework", framework.empty() ? "Custom" : framework},
              {"Image", std::move(image)}};
  for (const EnvVar& variable : task.envs) {
    config["Envs"].push_back(
        {{"Name", variable.name}, {"Value", variable.value}, {"IsPrivate", variable.is_private}});
  }
  if (!task.code_path.empty()) {
    config["Code"] = {{"SavedPath", task.code_path}, {"MountPath", task.code_folder()}};
  }
  return config;
}

Json storage_config(const Task& task) {
  Json config = Json::object();
  for (const Storage& storage : task.storages) {
    config["Storages"].push_back(storage_to_wire(storage));
    if (!storage.bucket.empty()) {
      config["Credential"] = {{"UseServiceLinkedRole", true}};
    }
  }
  if (task.sidecar_memory_ratio) {
    config["SidecarMemoryRatio"] = *task.sidecar_memory_ratio;
  }
  return config;
}

Json retry_config(const RetryOptions& retry) {
  Json config = Json::object();
  if (retry.enabled) {
    if (retry.max_retries) {
      config["MaxRetryTimes"] = *retry.max_retries;
    }
    put(config, "IntervalSeconds", retry.interval);
    config["Triggers"] = renamed(retry.policies, "Failed", "JobFailed");
  }
  return config;
}

Json observable_config(const Task& task) {
  Json config = Json::object();
  if (task.tensorboard && task.tensorboard_storage) {
    config["TensorboardStorage"] = storage_to_wire(*task.tensorboard_storage);
  }
  if (!task.services.empty()) {
    config["CustomMetricService"] = {{"Port", std::to_string(task.services.front().port)},
                                     {"Path", task.services.front().path}};
  }
  return config;
}

Json diagnose_config(const Task& task) {
  Json checks = Json::array();
  for (const Diagnosis& diagnosis : task.diagnoses) {
    if (!diagnosis.enabled || !has_wire_form(diagnosis)) {
      continue;
    }
    Json check{{"Name", diagnosis.name}};
    if (diagnosis.name == "PythonDetection") {
      put(check, "DetectionIntervalSeconds", diagnosis.python_interval);
    } else if (diagnosis.name == "LogDetection") {
      put(check, "DetectionIntervalSeconds", diagnosis.log_interval);
    }
    checks.push_back(std::move(check));
  }
  return checks;
}

void read_runtime(JsonView config, Task& task) {
  task.entrypoint = config["Command"].text();
  task.framework =
      value_named(wire_frameworks, config["Framework"].text()).value_or(Framework::Custom);
  task.image_url = config["Image"]["Url"].text();
  task.registry_username = config["Image"]["Credential"]["RegistryUsername"].text();
  task.registry_token = config["Image"]["Credential"]["RegistryToken"].text();
  task.code_path = config["Code"]["SavedPath"].text();
  task.code_mount_path = config["Code"]["MountPath"].text();
  for (const JsonView variable : config["Envs"].items()) {
    task.envs.push_back({.name = variable["Name"].text(),
                         .value = variable["Value"].text(),
                         .is_private = variable["IsPrivate"].flag()});
  }
}

void read_monitoring(JsonView job, Task& task) {
  const JsonView config = job["ObservableConfig"];
  task.tensorboard_storage = storage_from_wire(config["TensorboardStorage"]);
  task.tensorboard = task.tensorboard_storage.has_value();
  if (const auto port = config["CustomMetricService"]["Port"].integer(); port > 0) {
    task.services.push_back({.port = *port, .path = config["CustomMetricService"]["Path"].text()});
  }
  for (const JsonView check : job["DiagnoseConfig"].items()) {
    const std::string name = check["Name"].text();
    const std::optional<Seconds> interval = seconds_of(check["DetectionIntervalSeconds"]);
    task.diagnoses.push_back(
        {.name = name,
         .enabled = true,
         .python_interval = name == "PythonDetection" ? interval : std::nullopt,
         .log_interval = name == "LogDetection" ? interval : std::nullopt});
  }
}

/// Fields that the platform fills in, or that a submit works out afresh.
bool is_derived(std::string_view key) {
  return std::ranges::count(std::to_array<std::string_view>(
                                {"ZoneId", "GpuType", "RdmaEniCount", "Type", "LocalPath",
                                 "HostPath", "DashboardPrivateUrl", "DashboardPublicUrl"}),
                            key) > 0;
}

void collect_missing(JsonView theirs, JsonView ours, const std::string& path, Strings& missing) {
  if (!theirs.has_content()) {
    return;
  }
  if (!ours.is_set() && theirs.keys().empty()) {
    missing.push_back(path);
    return;
  }
  for (const std::string& key : theirs.keys()) {
    if (!is_derived(key)) {
      collect_missing(theirs[key], ours[key], fmt::format("{}.{}", path, key), missing);
    }
  }
  // A list that lost an item no longer lines up, so the rest of it cannot be compared.
  const std::vector<JsonView> their_items = theirs.items();
  const std::vector<JsonView> our_items = ours.items();
  if (our_items.size() < their_items.size()) {
    missing.push_back("some of " + path);
    return;
  }
  for (std::size_t i = 0; i < their_items.size(); ++i) {
    collect_missing(their_items[i], our_items[i], fmt::format("{}[{}]", path, i), missing);
  }
}

}  // namespace

bool has_wire_form(const Diagnosis& diagnosis) {
  return diagnosis.name == "EnvironmentalDiagnosis" || diagnosis.name.ends_with("Detection");
}

Json task_to_wire(const Task& task, const QueueFacts& queue) {
  Json request{{"Name", task.name},
               {"Description", task.description},
               {"ResourceConfig", resource_config(task, queue)},
               {"RuntimeConfig", runtime_config(task)}};
  put_block(request, "StorageConfig", storage_config(task));
  put_block(request, "RetryConfig", retry_config(task.retry));
  put_block(request, "ObservableConfig", observable_config(task));
  put_block(request, "DiagnoseConfig", diagnose_config(task));
  return request;
}

std::vector<Role> roles_from_wire(JsonView resource_config) {
  std::vector<Role> roles;
  for (const JsonView wire : resource_config["Roles"].items()) {
    const JsonView resource = wire["Resource"];
    Role role{.name = wire["Name"].text(),
              .replicas = wire["Replicas"].integer().value_or(1),
              .resources = NamedFlavor{resource["InstanceTypeId"].text()}};
    const JsonView claim = resource["FlexibleResourceClaim"];
    if (claim.has_content() && resource["Type"].text() != "Preset") {
      role.resources = ResourceSpec{.family = claim["Family"].text(),
                                    .cpu = claim["Cpu"].number().value_or(0),
                                    .memory_gib = claim["MemoryGiB"].number().value_or(0),
                                    .gpus = claim["GpuCount"].integer().value_or(0)};
    }
    roles.push_back(std::move(role));
  }
  return roles;
}

Task task_from_wire(JsonView job) {
  const JsonView resources = job["ResourceConfig"];
  const JsonView network = job["PrivateNetworkConfig"];
  const Strings subnets = network["SubnetIds"].texts();
  Task task{.name = job["Name"].text(),
            .description = job["Description"].text(),
            .queue_id = resources["ResourceQueueId"].text(),
            .roles = roles_from_wire(resources),
            .deadline = seconds_of(resources["MaxRuntimeSeconds"]),
            .exit_delay = seconds_of(resources["HoldingTimeSeconds"]),
            .preemptible = resources["Preemptible"].flag(),
            .network = {.vpc_id = network["VpcId"].text(),
                        .subnet_id = subnets.empty() ? "" : subnets.front(),
                        .security_group_ids = network["SecurityGroupIds"].texts()}};
  if (resources["Priority"].has_content()) {
    task.priority = resources["Priority"].integer();
  }
  if (const JsonView retry = job["RetryConfig"]; retry.has_content()) {
    task.retry = {.enabled = true,
                  .max_retries = retry["MaxRetryTimes"].integer(),
                  .interval = seconds_of(retry["IntervalSeconds"]),
                  .policies = renamed(retry["Triggers"].texts(), "JobFailed", "Failed")};
  }
  for (const JsonView wire : job["StorageConfig"]["Storages"].items()) {
    if (std::optional<Storage> storage = storage_from_wire(wire)) {
      task.storages.push_back(std::move(*storage));
    }
  }
  if (const JsonView ratio = job["StorageConfig"]["SidecarMemoryRatio"]; ratio.has_content()) {
    task.sidecar_memory_ratio = ratio.number();
  }
  read_runtime(job["RuntimeConfig"], task);
  read_monitoring(job, task);
  return task;
}

Strings settings_left_out(JsonView job, const Task& task) {
  const Json request = task_to_wire(task, {});
  Strings missing;
  for (const char* const block : {"ResourceConfig", "RuntimeConfig", "StorageConfig", "RetryConfig",
                                  "ObservableConfig", "DiagnoseConfig"}) {
    collect_missing(job[block], JsonView(request)[block], block, missing);
  }
  if (job["ProjectName"].has_content() && job["ProjectName"].text() != "default") {
    missing.emplace_back("ProjectName");
  }
  return missing;
}

}  // namespace ml_task::volc
