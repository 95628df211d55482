#include "task/task_keys.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "task/task_fields.hpp"

namespace ml_task {
namespace {

using enum ValueType;
using enum Written;

constexpr const char* keep_one_pair =
    "a role takes one `Flavor` and one `ResourceSpec`: keep one pair, and comment out the other";

// These functions serve the few keys that do not simply stand for one member.

/// A variable whose `IsPrivate` was rejected was probably meant to be private.
Field<EnvVar> private_if_rejected(Field<EnvVar> row) {
  row.read = [](const Node& node, EnvVar& variable) {
    variable.is_private = node.flag() || node.kind == Node::Kind::Rejected;
  };
  return row;
}

/// The vendor's exports write cores and memory with three decimals.
Field<ResourceSpec> three_decimals(double ResourceSpec::* member, Key key) {
  Field<ResourceSpec> row = field(member, std::move(key));
  row.write = [member](const ResourceSpec& spec) {
    return Node::of_literal(fmt::format("{:.3f}", spec.*member));
  };
  return row;
}

/// With a `Family`, `GPUNum` is written even if it is 0.
Field<ResourceSpec> gpus_field(Key key) {
  Field<ResourceSpec> row = field(&ResourceSpec::gpus, std::move(key));
  row.write = [](const ResourceSpec& spec) -> std::optional<Node> {
    if (spec.family.empty() && spec.gpus == 0) {
      return std::nullopt;
    }
    return to_node(spec.gpus);
  };
  return row;
}

Field<Role> flavor_field(Key key) {
  const auto read = [](const Node& node, Role& role) {
    if (equal_ignoring_case(node.text, custom_flavor)) {
      role.resources = ResourceSpec{};
    } else {
      role.resources = NamedFlavor{node.text};
    }
  };
  const auto write = [](const Role& role) {
    return Node::of_text(role.spec() != nullptr ? custom_flavor : role.flavor()->id);
  };
  return {std::move(key), read, write};
}

/// This row must come after `Flavor`, which decides whether the role has a spec.
Field<Role> spec_field(Key key) {
  key.members = keys_of(resource_spec_fields());
  const auto read = [](const Node& node, Role& role) {
    if (auto* const spec = std::get_if<ResourceSpec>(&role.resources)) {
      read_fields(resource_spec_fields(), node, *spec);
    }
  };
  const auto write = [](const Role& role) -> std::optional<Node> {
    if (role.spec() == nullptr) {
      return std::nullopt;
    }
    return write_fields(resource_spec_fields(), *role.spec());
  };
  return {std::move(key), read, write};
}

/// A service's `Type` has only one choice, so no member holds it.
Field<MetricsService> service_type_field(Key key) {
  const auto read = [](const Node&, MetricsService&) {};
  const auto write = [](const MetricsService&) { return Node::of_text("Metrics"); };
  return {std::move(key), read, write};
}

/// Returns the row of a mapping whose keys are members of Task itself.
Field<Task> group_field(const Fields<Task>& parts, Key key) {
  key.members = keys_of(parts);
  const auto read = [parts](const Node& node, Task& task) { read_fields(parts, node, task); };
  const auto write = [parts](const Task& task) -> std::optional<Node> {
    Node mapping = write_fields(parts, task);
    if (mapping.is_empty()) {
      return std::nullopt;
    }
    return mapping;
  };
  return {std::move(key), read, write};
}

/// A file may give TensorBoard's storage only some of a storage's keys and types.
Field<Task> only_tensorboard_keys(Field<Task> row) {
  const Strings kept{"Type", "MountPath", "VepfsId", "VepfsName", "NasId", "NasAddr", "SubPath"};
  std::erase_if(row.key.members,
                [&](const Key& key) { return std::ranges::count(kept, key.name) == 0; });
  row.key.members.front().choices = {"Nas", "Vepfs"};
  return row;
}

Field<Storage> storage_text_field(const StorageField& text) {
  Strings types;
  for (const StorageType type : text.types) {
    types.push_back(name_of(storage_type_names, type));
  }
  return field(text.member, {.name = text.key,
                             .help = fmt::format("{} For {}.", text.help, list_choices(types)),
                             .other_names = text.other_names});
}

/// Moves the rows into a table. A list in braces would copy each, at every start of the program.
template <typename... Rows>
Fields<Task> table_of(Rows... rows) {
  Fields<Task> table;
  table.reserve(sizeof...(rows));
  (table.push_back(std::move(rows)), ...);
  return table;
}

// clang-format off
// The keys of a nested mapping are written in the order of its table, and a task's hash depends on
// that order. So add rows, but do not move them.

Fields<Storage> all_storage_fields(bool needs_mount_path) {
  Fields<Storage> fields{
      field(&Storage::type, {.name = "Type", .type = Choice, .help = "The kind of storage.", .required = true, .choices = all_names(storage_type_names)}, Always),
      field(&Storage::mount_path, {.name = "MountPath", .help = "Where it appears in the container.", .required = needs_mount_path}),
      field(&Storage::read_only, {.name = "ReadOnly", .type = Boolean, .help = "Mounts it read-only."}),
  };
  for (const StorageField& text : storage_fields()) {
    fields.push_back(storage_text_field(text));
  }
  fields.push_back(field(&Storage::cache_capacity, {.name = "MetaCacheCapacity", .type = Integer, .help = "Entries of metadata to cache. For `Tos`."}));
  fields.push_back(field(&Storage::cache_expiry_minutes, {.name = "MetaCacheExpiryMinutes", .type = Integer, .help = "How long to cache them; -1 is for ever. For `Tos`."}));
  return fields;
}

Fields<ResourceSpec> make_resource_spec_fields() {
  return {
      field(&ResourceSpec::family, {.name = "Family", .help = "The kind of machine, such as `ml.pni2`. Without it, a CPU server."}),
      three_decimals(&ResourceSpec::cpu, {.name = "CPU", .type = Number, .help = "Cores.", .required = true, .minimum = 0.001}),
      three_decimals(&ResourceSpec::memory_gib, {.name = "Memory", .type = Gibibytes, .help = "Memory in GiB.", .required = true, .minimum = 0.001}),
      gpus_field({.name = "GPUNum", .type = Integer, .help = "GPUs, at most 8. Needs a `Family`.", .minimum = 0, .other_names = {"GpuCount", "GPUs"}}),
  };
}

Fields<Role> role_fields() {
  return {
      field(&Role::name, {.name = "RoleName", .help = "Usually `worker`; also `ps`, `chief`, `evaluator`, `head`, `server`, `scheduler`.", .required = true}, Always),
      field(&Role::replicas, {.name = "RoleReplicas", .type = Integer, .help = "How many instances.", .required = true, .minimum = 1, .maximum = 10'000}, Always),
      flavor_field({.name = "Flavor", .help = "A named size such as `ml.pni2.3xlarge`, or `custom` with a `ResourceSpec`.", .required = true,
                    .other_names = {"ResourceSpecId"}, .duplicate_help = keep_one_pair}),
      spec_field({.name = "ResourceSpec", .type = Mapping, .help = "A flexible request for each instance.",
                  .other_names = {"FlexibleResourceClaim"}, .duplicate_help = keep_one_pair}),
      field(&Role::gpu_rate, {.name = "GpuRate", .type = Number, .help = "A share of one GPU.", .minimum = 0.001, .maximum = 1}),
  };
}

Fields<EnvVar> env_fields() {
  return {
      field(&EnvVar::name, {.name = "Name", .help = "Letters, digits and `_`, not starting with a digit.", .required = true}, Always),
      field(&EnvVar::value, {.name = "Value", .help = "Taken as written: `007` stays `007`.", .is_free_text = true}, Always),
      private_if_rejected(field(&EnvVar::is_private, {.name = "IsPrivate", .type = Boolean, .help = "Marks a secret, which is never printed or exported."})),
  };
}

Fields<Task> registry_fields() {
  return {
      field(&Task::registry_username, {.name = "RegistryUsername", .help = "The user."}),
      field(&Task::registry_token, {.name = "RegistryToken", .help = "The password or token, which is never printed or exported."}),
  };
}

Fields<RetryOptions> retry_fields() {
  return {
      field(&RetryOptions::enabled, {.name = "EnableRetry", .type = Boolean, .help = "Turns retries on."}, Always),
      field(&RetryOptions::reserve_resources, {.name = "EnableReserveResourceOnRetry", .type = Boolean, .help = "Keeps the resources between tries. On Volcengine only the older API has it, so most tasks get a warning."}),
      field(&RetryOptions::max_retries, {.name = "MaxRetryTimes", .type = Integer, .help = "The maximum number of retries.", .minimum = 0}),
      field(&RetryOptions::interval, {.name = "IntervalSeconds", .type = TimeSpan, .help = "The wait before each retry."}),
      field(&RetryOptions::policies, {.name = "PolicySets", .type = Choice, .help = "What causes a retry.", .is_list = true,
            .choices = {"Failed", "InstanceReclaimed", "MachineFailure", "AutoGPUCompacted", "EnvironmentalDiagnosisFailed",
                        "PythonDetectionFailed", "LogDetectionFailed", "VecclHangDetectionFailed"}}, Always),
  };
}

Fields<Guard> guard_fields() {
  return {
      field(&Guard::stall_after, {.name = "StallAfter", .type = TimeSpan, .help = "This long without progress ends the try as a failure; 0 is never."}),
      field(&Guard::start_within, {.name = "StartWithin", .type = TimeSpan, .help = "The time allowed before the first progress. It is never less than `StallAfter`."}),
      field(&Guard::progress, {.name = "Progress", .help = "A pattern for `grep -E`. There is progress when the text that it matches changes. Without it, any output is progress."}),
      field(&Guard::instance, {.name = "Instance", .help = "Whose progress is watched: `first`, `last` or a name such as `worker_3`; `first` if absent."}),
      field(&Guard::fail_on, {.name = "FailOn", .help = "Patterns for `grep -E`. A matching line from any instance ends the try as a failure.", .is_list = true}),
      field(&Guard::signal_before, {.name = "SignalBefore", .type = TimeSpan, .help = "How long before its time limit the program is told to save."}),
      field(&Guard::signal, {.name = "Signal", .type = Choice, .help = "How it is told; `TERM` if absent. Without `SignalBefore`, it comes two minutes before the limit.",
            .choices = {"TERM", "USR1", "USR2", "INT", "HUP", "SIGTERM", "SIGUSR1", "SIGUSR2", "SIGINT", "SIGHUP"}}),
      field(&Guard::continuations, {.name = "Continue", .type = Integer, .help = "How often the run goes on after it reaches its time limit.", .minimum = 0, .maximum = 1000}),
  };
}

Fields<SlurmSettings> slurm_fields() {
  return {
      field(&SlurmSettings::account, {.name = "Account", .help = "`--account`, in place of the profile's."}),
      field(&SlurmSettings::qos, {.name = "Qos", .help = "`--qos`, in place of the profile's."}),
      field(&SlurmSettings::comment, {.name = "Comment", .help = "`--comment`, in place of the profile's.", .is_free_text = true}),
      field(&SlurmSettings::sbatch_options, {.name = "SbatchOptions", .help = "More `#SBATCH` lines, which come after the profile's and win over them.", .is_list = true}),
  };
}

Fields<Diagnosis> diagnosis_fields() {
  return {
      field(&Diagnosis::name, {.name = "Name", .type = Choice, .help = "The check.", .required = true,
            .choices = {"EnvironmentalDiagnosis", "PythonDetection", "LogDetection", "VecclHangDetection", "HostPing", "PySpyDump"}}, Always),
      field(&Diagnosis::enabled, {.name = "Enable", .type = Boolean, .help = "Turns it on."}, Always),
      field(&Diagnosis::python_interval, {.name = "PythonDetectionInterval", .type = TimeSpan, .help = "How often `PythonDetection` runs."}),
      field(&Diagnosis::log_interval, {.name = "LogDetectionInterval", .type = TimeSpan, .help = "How often `LogDetection` runs."}),
  };
}

Fields<PrivateNetwork> network_fields() {
  return {
      field(&PrivateNetwork::vpc_id, {.name = "VpcId", .help = "The network."}),
      field(&PrivateNetwork::subnet_id, {.name = "SubnetId", .help = "The subnet."}),
      field(&PrivateNetwork::security_group_ids, {.name = "SecurityGroupIds", .help = "The security groups.", .is_list = true}),
  };
}

Fields<MetricsService> service_fields() {
  return {
      field(&MetricsService::port, {.name = "ListenPort", .type = Integer, .help = "The port.", .required = true, .minimum = 1, .maximum = 65'535}, Always),
      service_type_field({.name = "Type", .type = Choice, .help = "The kind of service.", .choices = {"Metrics"}}),
      field(&MetricsService::path, {.name = "Path", .help = "The path in the URL."}),
  };
}

/// The order of these rows is the order in the manual. writer.cpp has their order in an export.
Fields<Task> make_task_fields() {
  return table_of(
      field(&Task::name, {.name = "TaskName", .help = "Up to 200 letters, digits, Chinese characters, `-` and `_`. Need not be unique.", .required = true, .other_names = {"Name", "JobName"}}, Always),
      field(&Task::description, {.name = "Description", .help = "Up to 500 characters.", .is_free_text = true}, Always),
      field(&Task::entrypoint, {.name = "Entrypoint", .help = "The shell text that each instance runs.", .required = true, .other_names = {"Command", "Cmd"}}, Always),
      field(&Task::args, {.name = "Args", .help = "Added to `Entrypoint` after a space."}),
      field(&Task::tags, {.name = "Tags", .help = "Labels for the task.", .is_list = true}, Always),
      field(&Task::code_path, {.name = "UserCodePath", .help = "Code to upload: `dir/` for a folder's contents, `dir` for the folder itself, one file, or a `tos://` path of an earlier upload."}, Always),
      field(&Task::code_mount_path, {.name = "RemoteMountCodePath", .help = "Where that code appears in the container; `/root/code` if absent."}, Always),
      nested(&Task::envs, env_fields(), {.name = "Envs", .help = "Environment variables.", .is_list = true}, Always),
      field(&Task::image_url, {.name = "ImageUrl", .help = "The container image. This or `Image` is needed, unless the profile runs tasks without one.", .other_names = {"ImageSpec"}}, Always),
      field(&Task::image_id, {.name = "Image", .help = "An image by its old id, such as `ml_platform/pytorch:1.7`. `ImageUrl` wins."}),
      group_field(registry_fields(), {.name = "ImageCredential", .type = Mapping, .help = "The login for a private registry."}),
      field(&Task::queue_id, {.name = "ResourceQueueID", .help = "The queue, by id. A task with no queue uses the profile's `DefaultQueue`, or the account's only queue."}, Always),
      field(&Task::queue_name, {.name = "ResourceQueueName", .help = "The queue, by name. It wins over the id.", .other_names = {"Queue"}}),
      field(&Task::resource_group_id, {.name = "ResourceGroupID", .help = "Obsolete, and has no effect."}),
      field(&Task::reservation_plan_id, {.name = "ResourceReservationPlanId", .help = "A reservation plan, `rp-…`, to run on in place of a queue. `volc` does not have this key."}),
      field(&Task::project_name, {.name = "ProjectName", .help = "The Volcengine project that it belongs to, of up to 64 characters; `default` if absent. `volc` does not have this key."}),
      field(&Task::framework, {.name = "Framework", .type = Choice, .help = "How the instances work together; `Custom` if absent.", .choices = all_names(framework_names)}, Always),
      nested(&Task::roles, role_fields(), {.name = "TaskRoleSpecs", .help = "The roles. Each is a group of identical instances.", .required = true, .is_list = true}, Always),
      field(&Task::shared_memory_gib, {.name = "SharedMemory", .type = Gibibytes, .help = "The size of `/dev/shm`. `volc` does not have this key, and no back end can set it yet.", .minimum = 0.001}),
      field(&Task::ephemeral_storage_gib, {.name = "EphemeralStorage", .type = Gibibytes, .help = "Scratch disk for each instance. `volc` does not have this key, and only Slurm uses it.", .minimum = 0.001}),
      field(&Task::deadline, {.name = "ActiveDeadlineSeconds", .type = TimeSpan, .help = "The longest that the task may run; 0 is no limit.", .other_names = {"Timeout"}}),
      field(&Task::exit_delay, {.name = "DelayExitTimeSeconds", .type = TimeSpan, .help = "How long the containers are kept after the task ends."}),
      field(&Task::access_type, {.name = "AccessType", .type = Choice, .help = "Who can see the task; `Queue` if absent.", .choices = all_names(access_type_names)}),
      field(&Task::access_users, {.name = "AccessUsers", .help = "The users who can see it, with `AccessType: Queue`.", .is_list = true}),
      field(&Task::preemptible, {.name = "Preemptible", .type = Boolean, .help = "Runs on idle resources, outside the quota, and may be stopped at any time.", .other_names = {"EnableIdleResource"}}),
      field(&Task::priority, {.name = "Priority", .type = Integer, .help = "Higher starts first. Most users may give 2, 4 or 6.", .minimum = 1, .maximum = 9}),
      nested(&Task::retry, retry_fields(), {.name = "RetryOptions", .help = "Automatic retries. Each is a new task with a new id."}),
      nested(&Task::guard, guard_fields(), {.name = "Guard", .help = "Keeps a long run alive through hangs and time limits. `volc` does not have this key."}),
      nested(&Task::slurm, slurm_fields(), {.name = "Slurm", .help = "Settings for Slurm, which other back ends pass over. `volc` does not have this key."}),
      nested(&Task::diagnoses, diagnosis_fields(), {.name = "DiagOptions", .help = "The platform's health checks.", .is_list = true}),
      nested(&Task::network, network_fields(), {.name = "PrivateNetwork", .help = "A private network to join."}),
      nested(&Task::services, service_fields(), {.name = "CustomServices", .help = "Metrics that the task serves and the platform collects.", .is_list = true}),
      field(&Task::tensorboard, {.name = "EnableTensorBoard", .type = Boolean, .help = "Turns TensorBoard on. Needs `TensorBoardStorage`."}, Always),
      only_tensorboard_keys(nested(&Task::tensorboard_storage, all_storage_fields(false), {.name = "TensorBoardStorage", .help = "Where TensorBoard's logs are kept."})),
      nested(&Task::storages, all_storage_fields(true), {.name = "Storages", .help = "File systems and buckets to mount.", .is_list = true, .other_names = {"Mounts", "Volumes"}}, Always),
      field(&Task::sidecar_memory_ratio, {.name = "SidecarMemoryRatio", .type = Number, .help = "The share of memory for the helper that mounts buckets.", .minimum = 0.05, .maximum = 0.5}),
      field(&Task::sidecar_image, {.name = "SidecarImage", .help = "Obsolete, and has no effect."}),
      field(&Task::cache_type, {.name = "CacheType", .type = Choice, .help = "The cache in front of buckets; `Cloudfs` if absent.", .choices = all_names(cache_type_names)})
  );
}
// clang-format on

}  // namespace

const Fields<ResourceSpec>& resource_spec_fields() {
  static const Fields<ResourceSpec> fields = make_resource_spec_fields();
  return fields;
}

const Fields<Task>& task_fields() {
  static const Fields<Task> fields = make_task_fields();
  return fields;
}

const Key& task_keys() {
  static const Key table{.name = "task file",
                         .type = Mapping,
                         .help = "A task for ml_task",
                         .members = keys_of(task_fields())};
  return table;
}

}  // namespace ml_task
