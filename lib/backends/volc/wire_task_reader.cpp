// The half of wire_task.hpp that reads a task from a job.

#include <fmt/core.h>

#include <algorithm>

#include "backends/volc/wire_storage.hpp"
#include "backends/volc/wire_task.hpp"

namespace ml_task::volc {
namespace {

std::optional<Seconds> seconds_of(JsonView value) {
  if (const std::optional<std::int64_t> count = value.integer()) {
    return Seconds(*count);
  }
  return std::nullopt;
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

RetryOptions retry_from_wire(JsonView config) {
  if (!config.has_content()) {
    return {};
  }
  Strings policies = config["Triggers"].texts();
  std::ranges::replace(policies, std::string("JobFailed"), std::string("Failed"));
  return {.enabled = true,
          .max_retries = config["MaxRetryTimes"].integer(),
          .interval = seconds_of(config["IntervalSeconds"]),
          .policies = std::move(policies)};
}

void read_storages(JsonView config, Task& task) {
  for (const JsonView wire : config["Storages"].items()) {
    if (std::optional<Storage> storage = storage_from_wire(wire)) {
      task.storages.push_back(std::move(*storage));
    }
  }
  if (config["SidecarMemoryRatio"].has_content()) {
    task.sidecar_memory_ratio = config["SidecarMemoryRatio"].number();
  }
}

Diagnosis diagnosis_from_wire(JsonView check) {
  Diagnosis diagnosis{.name = check["Name"].text(), .enabled = true};
  if (diagnosis.name == "PythonDetection") {
    diagnosis.python_interval = seconds_of(check["DetectionIntervalSeconds"]);
  } else if (diagnosis.name == "LogDetection") {
    diagnosis.log_interval = seconds_of(check["DetectionIntervalSeconds"]);
  }
  return diagnosis;
}

void read_monitoring(JsonView job, Task& task) {
  const JsonView config = job["ObservableConfig"];
  task.tensorboard_storage = storage_from_wire(config["TensorboardStorage"]);
  task.tensorboard = task.tensorboard_storage.has_value();
  if (task.tensorboard && task.tensorboard_storage->mount_path == default_tensorboard_path) {
    task.tensorboard_storage->mount_path.clear();
  }
  const JsonView metrics = config["CustomMetricService"];
  const std::int64_t port = metrics["Port"].integer().value_or(0);
  if (port > 0) {
    task.services.push_back({.port = port, .path = metrics["Path"].text()});
  }
  for (const JsonView check : job["DiagnoseConfig"].items()) {
    task.diagnoses.push_back(diagnosis_from_wire(check));
  }
}

/// Returns whether the platform fills the field in, or a submit works it out again.
bool is_derived(std::string_view key) {
  constexpr auto keys =
      std::to_array<std::string_view>({"ZoneId", "GpuType", "RdmaEniCount", "Type", "LocalPath",
                                       "HostPath", "DashboardPrivateUrl", "DashboardPublicUrl"});
  return std::ranges::count(keys, key) > 0;
}

/// Adds to `missing` the path of each value that `theirs` has and `ours` lacks.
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
            .reservation_plan_id = resources["ResourceReservationPlanId"].text(),
            .roles = roles_from_wire(resources),
            .deadline = seconds_of(resources["MaxRuntimeSeconds"]),
            .exit_delay = seconds_of(resources["HoldingTimeSeconds"]),
            .preemptible = resources["Preemptible"].flag(),
            .network = {.vpc_id = network["VpcId"].text(),
                        .subnet_id = subnets.empty() ? "" : subnets.front(),
                        .security_group_ids = network["SecurityGroupIds"].texts()}};
  if (task.reservation_plan_id.empty()) {
    task.queue_id = resources["ResourceQueueId"].text();
  }
  if (job["ProjectName"].text() != "default") {
    task.project_name = job["ProjectName"].text();
  }
  if (resources["Priority"].has_content()) {
    task.priority = resources["Priority"].integer();
  }
  task.retry = retry_from_wire(job["RetryConfig"]);
  read_storages(job["StorageConfig"], task);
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
  if (!task.reservation_plan_id.empty()) {
    std::erase(missing, "ResourceConfig.ResourceQueueId");  // the plan takes its place
  }
  return missing;
}

}  // namespace ml_task::volc
