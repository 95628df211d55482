#include "task/bind.hpp"

#include "task/task_keys.hpp"

namespace ml_task {
namespace {

/// Rounds up, so that a short limit cannot become 0, which means none.
std::optional<Seconds> seconds_of(const Node& node) {
  const std::optional<Duration> duration = node.duration();
  return duration ? std::optional(std::chrono::ceil<Seconds>(*duration)) : std::nullopt;
}

template <typename Bind>
auto bind_each(const Node& list, Bind bind) {
  std::vector<decltype(bind(list))> values;
  values.reserve(list.items.size());
  for (const Node& item : list.items) {
    values.push_back(bind(item));
  }
  return values;
}

EnvVar bind_env(const Node& node) {
  // A value whose `IsPrivate` cannot be read was probably meant to be private.
  const Node& is_private = node["IsPrivate"];
  return {.name = node["Name"].text,
          .value = node["Value"].text,
          .is_private = is_private.flag() || is_private.kind == Node::Kind::Rejected};
}

Role bind_role(const Node& node) {
  Role role{.name = node["RoleName"].text,
            .replicas = node["RoleReplicas"].integer().value_or(1),
            .resources = NamedFlavor{node["Flavor"].text},
            .gpu_rate = node["GpuRate"].number()};
  if (equal_ignoring_case(node["Flavor"].text, custom_flavor)) {
    const Node& spec = node["ResourceSpec"];
    role.resources = ResourceSpec{.family = spec["Family"].text,
                                  .cpu = spec["CPU"].number().value_or(0),
                                  .memory_gib = spec["Memory"].number().value_or(0),
                                  .gpus = spec["GPUNum"].integer().value_or(0)};
  }
  return role;
}

RetryOptions bind_retry(const Node& node) {
  return {.enabled = node["EnableRetry"].flag(),
          .reserve_resources = node["EnableReserveResourceOnRetry"].flag(),
          .max_retries = node["MaxRetryTimes"].integer(),
          .interval = seconds_of(node["IntervalSeconds"]),
          .policies = node["PolicySets"].texts()};
}

Diagnosis bind_diagnosis(const Node& node) {
  return {.name = node["Name"].text,
          .enabled = node["Enable"].flag(),
          .python_interval = seconds_of(node["PythonDetectionInterval"]),
          .log_interval = seconds_of(node["LogDetectionInterval"])};
}

MetricsService bind_service(const Node& node) {
  return {.port = node["ListenPort"].integer().value_or(0), .path = node["Path"].text};
}

Storage bind_storage(const Node& node) {
  Storage storage{
      .type = value_named(storage_type_names, node["Type"].text).value_or(StorageType::Vepfs),
      .mount_path = node["MountPath"].text,
      .read_only = node["ReadOnly"].flag(),
      .cache_capacity = node["MetaCacheCapacity"].integer(),
      .cache_expiry_minutes = node["MetaCacheExpiryMinutes"].integer()};
  for (const StorageField& field : storage_fields()) {
    storage.*field.member = node[field.key].text;
  }
  return storage;
}

}  // namespace

Task bind_task(const Node& document) {
  const Node& network = document["PrivateNetwork"];
  const Node& tensorboard = document["TensorBoardStorage"];
  return {
      .name = document["TaskName"].text,
      .description = document["Description"].text,
      .entrypoint = document["Entrypoint"].text,
      .args = document["Args"].text,
      .tags = document["Tags"].texts(),
      .code_path = document["UserCodePath"].text,
      .code_mount_path = document["RemoteMountCodePath"].text,
      .envs = bind_each(document["Envs"], bind_env),
      .image_url = document["ImageUrl"].text,
      .image_id = document["Image"].text,
      .registry_username = document["ImageCredential"]["RegistryUsername"].text,
      .registry_token = document["ImageCredential"]["RegistryToken"].text,
      .queue_id = document["ResourceQueueID"].text,
      .queue_name = document["ResourceQueueName"].text,
      .resource_group_id = document["ResourceGroupID"].text,
      .framework =
          value_named(framework_names, document["Framework"].text).value_or(Framework::Custom),
      .roles = bind_each(document["TaskRoleSpecs"], bind_role),
      .shared_memory_gib = document["SharedMemory"].number(),
      .ephemeral_storage_gib = document["EphemeralStorage"].number(),
      .deadline = seconds_of(document["ActiveDeadlineSeconds"]),
      .exit_delay = seconds_of(document["DelayExitTimeSeconds"]),
      .preemptible = document["Preemptible"].flag(),
      .priority = document["Priority"].integer(),
      .retry = bind_retry(document["RetryOptions"]),
      .access_type = value_named(access_type_names, document["AccessType"].text),
      .access_users = document["AccessUsers"].texts(),
      .diagnoses = bind_each(document["DiagOptions"], bind_diagnosis),
      .network = {.vpc_id = network["VpcId"].text,
                  .subnet_id = network["SubnetId"].text,
                  .security_group_ids = network["SecurityGroupIds"].texts()},
      .services = bind_each(document["CustomServices"], bind_service),
      .tensorboard = document["EnableTensorBoard"].flag(),
      .tensorboard_storage =
          tensorboard.is_empty() ? std::nullopt : std::optional(bind_storage(tensorboard)),
      .storages = bind_each(document["Storages"], bind_storage),
      .sidecar_memory_ratio = document["SidecarMemoryRatio"].number(),
      .sidecar_image = document["SidecarImage"].text,
      .cache_type = value_named(cache_type_names, document["CacheType"].text),
  };
}

}  // namespace ml_task
