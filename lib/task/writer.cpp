#include "task/writer.hpp"

#include <fmt/core.h>

#include "task/task_keys.hpp"

namespace ml_task {
namespace {

Node node_of(const std::string& text) {
  return Node::of_text(text);
}
Node node_of(bool flag) {
  return Node::of_literal(flag ? "true" : "false");
}
Node node_of(std::int64_t number) {
  return Node::of_literal(std::to_string(number));
}
Node node_of(double number) {
  return Node::of_literal(fmt::format("{}", number));
}
Node node_of(Seconds duration) {
  return node_of(std::int64_t{duration.count()});
}
Node node_of(AccessType type) {
  return node_of(name_of(access_type_names, type));
}
Node node_of(CacheType type) {
  return node_of(name_of(cache_type_names, type));
}
Node node_of(const EnvVar& variable);
Node node_of(const Role& role);
Node node_of(const RetryOptions& retry);
Node node_of(const Diagnosis& diagnosis);
Node node_of(const PrivateNetwork& network);
Node node_of(const MetricsService& service);
Node node_of(const Storage& storage);

template <typename Value>
Node node_of(const std::optional<Value>& value) {
  return value ? node_of(*value) : Node{};
}

template <typename Value>
Node node_of(const std::vector<Value>& values) {
  Node list = Node::of_list();
  for (const Value& value : values) {
    list.items.push_back(node_of(value));
  }
  return list;
}

template <typename Value>
void add(Node& mapping, const std::string& key, const Value& value) {
  mapping.add(key, node_of(value));
}

template <typename Value>
void add_if_set(Node& mapping, const std::string& key, const Value& value) {
  if (value != Value{}) {
    add(mapping, key, value);
  }
}

Node node_of(const EnvVar& variable) {
  Node node = Node::of_mapping();
  add(node, "Name", variable.name);
  add(node, "Value", variable.value);
  add_if_set(node, "IsPrivate", variable.is_private);
  return node;
}

Node node_of(const Role& role) {
  Node node = Node::of_mapping();
  add(node, "RoleName", role.name);
  add(node, "RoleReplicas", role.replicas);
  if (const ResourceSpec* const spec = role.spec()) {
    add(node, "Flavor", std::string(custom_flavor));
    node.add("ResourceSpec", to_document(*spec));
  } else {
    add(node, "Flavor", role.flavor()->id);
  }
  add_if_set(node, "GpuRate", role.gpu_rate);
  return node;
}

Node node_of(const RetryOptions& retry) {
  Node node = Node::of_mapping();
  add(node, "EnableRetry", retry.enabled);
  add_if_set(node, "EnableReserveResourceOnRetry", retry.reserve_resources);
  add_if_set(node, "MaxRetryTimes", retry.max_retries);
  add_if_set(node, "IntervalSeconds", retry.interval);
  add(node, "PolicySets", retry.policies);
  return node;
}

Node node_of(const Diagnosis& diagnosis) {
  Node node = Node::of_mapping();
  add(node, "Name", diagnosis.name);
  add(node, "Enable", diagnosis.enabled);
  add_if_set(node, "PythonDetectionInterval", diagnosis.python_interval);
  add_if_set(node, "LogDetectionInterval", diagnosis.log_interval);
  return node;
}

Node node_of(const PrivateNetwork& network) {
  Node node = Node::of_mapping();
  add_if_set(node, "VpcId", network.vpc_id);
  add_if_set(node, "SubnetId", network.subnet_id);
  add_if_set(node, "SecurityGroupIds", network.security_group_ids);
  return node;
}

Node node_of(const MetricsService& service) {
  Node node = Node::of_mapping();
  add(node, "ListenPort", service.port);
  add(node, "Type", std::string("Metrics"));
  add_if_set(node, "Path", service.path);
  return node;
}

Node node_of(const Storage& storage) {
  Node node = Node::of_mapping();
  add(node, "Type", name_of(storage_type_names, storage.type));
  add_if_set(node, "MountPath", storage.mount_path);
  add_if_set(node, "ReadOnly", storage.read_only);
  for (const StorageField& field : storage_fields()) {
    add_if_set(node, field.key, storage.*field.member);
  }
  add_if_set(node, "MetaCacheCapacity", storage.cache_capacity);
  add_if_set(node, "MetaCacheExpiryMinutes", storage.cache_expiry_minutes);
  return node;
}

}  // namespace

Node to_document(const ResourceSpec& spec) {
  Node node = Node::of_mapping();
  add_if_set(node, "Family", spec.family);
  node.add("CPU", Node::of_literal(fmt::format("{:.3f}", spec.cpu)));
  node.add("Memory", Node::of_literal(fmt::format("{:.3f}", spec.memory_gib)));
  if (!spec.family.empty() || spec.gpus != 0) {
    add(node, "GPUNum", spec.gpus);
  }
  return node;
}

Node to_document(const Task& task) {
  Node node = Node::of_mapping();
  add(node, "TaskName", task.name);
  add(node, "Description", task.description);
  add(node, "Entrypoint", task.entrypoint);
  add_if_set(node, "Args", task.args);
  add(node, "Tags", task.tags);
  add(node, "UserCodePath", task.code_path);
  add(node, "RemoteMountCodePath", task.code_mount_path);
  add(node, "Envs", task.envs);
  add(node, "ResourceQueueID", task.queue_id);
  add_if_set(node, "ResourceQueueName", task.queue_name);
  add_if_set(node, "ResourceGroupID", task.resource_group_id);
  add(node, "Framework", name_of(framework_names, task.framework));
  add(node, "TaskRoleSpecs", task.roles);
  add_if_set(node, "ActiveDeadlineSeconds", task.deadline);
  add_if_set(node, "DelayExitTimeSeconds", task.exit_delay);
  add_if_set(node, "Preemptible", task.preemptible);
  add_if_set(node, "Priority", task.priority);
  add_if_set(node, "AccessType", task.access_type);
  add_if_set(node, "AccessUsers", task.access_users);
  add(node, "EnableTensorBoard", task.tensorboard);
  add_if_set(node, "TensorBoardStorage", task.tensorboard_storage);
  add(node, "Storages", task.storages);
  add_if_set(node, "SharedMemory", task.shared_memory_gib);
  add_if_set(node, "EphemeralStorage", task.ephemeral_storage_gib);
  add_if_set(node, "SidecarMemoryRatio", task.sidecar_memory_ratio);
  add_if_set(node, "SidecarImage", task.sidecar_image);
  add(node, "ImageUrl", task.image_url);
  add_if_set(node, "Image", task.image_id);
  Node credential = Node::of_mapping();
  add_if_set(credential, "RegistryUsername", task.registry_username);
  add_if_set(credential, "RegistryToken", task.registry_token);
  if (!credential.is_empty()) {
    node.add("ImageCredential", std::move(credential));
  }
  add_if_set(node, "CacheType", task.cache_type);
  add_if_set(node, "RetryOptions", task.retry);
  add_if_set(node, "DiagOptions", task.diagnoses);
  add_if_set(node, "PrivateNetwork", task.network);
  add_if_set(node, "CustomServices", task.services);
  return node;
}

Node to_sparse_document(const Task& task) {
  const Node defaults = to_document(Task{});
  Node node = to_document(task);
  std::erase_if(node.entries,
                [&](const Entry& entry) { return same_content(entry.value, defaults[entry.key]); });
  return node;
}

}  // namespace ml_task
