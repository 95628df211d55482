#include "task/task_keys.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "task/task.hpp"

namespace ml_task {
namespace {

using enum ValueType;

constexpr const char* keep_one_pair =
    "a role takes one `Flavor` and one `ResourceSpec`: keep one pair, and comment out the other";

std::vector<Key> storage_keys(bool needs_mount_path) {
  std::vector<Key> keys{
      {.name = "Type",
       .type = Choice,
       .help = "The kind of storage.",
       .required = true,
       .choices = all_names(storage_type_names)},
      {.name = "MountPath",
       .help = "Where it appears in the container.",
       .required = needs_mount_path},
      {.name = "ReadOnly", .type = Boolean, .help = "Mounts it read-only."},
  };
  for (const StorageField& field : storage_fields()) {
    Strings types;
    for (const StorageType type : field.types) {
      types.push_back(name_of(storage_type_names, type));
    }
    keys.push_back({.name = field.key,
                    .help = fmt::format("{} For {}.", field.help, list_choices(types)),
                    .other_names = field.other_names});
  }
  keys.push_back({"MetaCacheCapacity", Integer, "Entries of metadata to cache. For `Tos`."});
  keys.push_back(
      {"MetaCacheExpiryMinutes", Integer, "How long to cache them; -1 is for ever. For `Tos`."});
  return keys;
}

Key tensorboard_storage_key() {
  Key key{.name = "TensorBoardStorage",
          .type = Mapping,
          .help = "Where TensorBoard's logs are kept.",
          .members = storage_keys(false)};
  std::erase_if(key.members, [](const Key& member) {
    const Strings kept{"Type", "MountPath", "VepfsId", "VepfsName", "NasId", "NasAddr", "SubPath"};
    return std::ranges::find(kept, member.name) == kept.end();
  });
  key.members.front().choices = {"Nas", "Vepfs"};
  return key;
}

// clang-format off
Key role_key() {
  return {.name = "TaskRoleSpecs", .type = Mapping, .help = "The roles, each a group of like instances.", .required = true, .is_list = true, .members = {
      {.name = "RoleName", .help = "Usually `worker`; also `ps`, `chief`, `evaluator`, `head`, `server`, `scheduler`.", .required = true},
      {.name = "RoleReplicas", .type = Integer, .help = "How many instances.", .required = true, .minimum = 1, .maximum = 10'000},
      {.name = "Flavor", .help = "A named size such as `ml.pni2.3xlarge`, or `custom` with a `ResourceSpec`.", .required = true,
       .other_names = {"ResourceSpecId"}, .duplicate_help = keep_one_pair},
      {.name = "ResourceSpec", .type = Mapping, .help = "A flexible request for each instance.", .members = {
          {.name = "Family", .help = "The kind of machine, such as `ml.pni2`. Without it, a CPU server."},
          {.name = "CPU", .type = Number, .help = "Cores.", .required = true, .minimum = 0.001},
          {.name = "Memory", .type = Gibibytes, .help = "Memory in GiB.", .required = true, .minimum = 0.001},
          {.name = "GPUNum", .type = Integer, .help = "GPUs, at most 8. Needs a `Family`.", .minimum = 0, .other_names = {"GpuCount", "GPUs"}},
       }, .other_names = {"FlexibleResourceClaim"}, .duplicate_help = keep_one_pair},
      {.name = "GpuRate", .type = Number, .help = "A share of one card.", .minimum = 0.001, .maximum = 1},
  }};
}

Key retry_key() {
  return {.name = "RetryOptions", .type = Mapping, .help = "Automatic retries. Each is a new task with a new id.", .members = {
      {.name = "EnableRetry", .type = Boolean, .help = "Turns retries on."},
      {.name = "EnableReserveResourceOnRetry", .type = Boolean, .help = "Keeps the resources between tries. On Volcengine only the older API has it, so most tasks get a warning."},
      {.name = "MaxRetryTimes", .type = Integer, .help = "The most retries.", .minimum = 0},
      {.name = "IntervalSeconds", .type = TimeSpan, .help = "The wait before each retry."},
      {.name = "PolicySets", .type = Choice, .help = "What causes a retry.", .is_list = true,
       .choices = {"Failed", "InstanceReclaimed", "MachineFailure", "AutoGPUCompacted", "EnvironmentalDiagnosisFailed",
                   "PythonDetectionFailed", "LogDetectionFailed", "VecclHangDetectionFailed"}},
  }};
}

Key diagnosis_key() {
  return {.name = "DiagOptions", .type = Mapping, .help = "The platform's health checks.", .is_list = true, .members = {
      {.name = "Name", .type = Choice, .help = "The check.", .required = true,
       .choices = {"EnvironmentalDiagnosis", "PythonDetection", "LogDetection", "VecclHangDetection", "HostPing", "PySpyDump"}},
      {.name = "Enable", .type = Boolean, .help = "Turns it on."},
      {.name = "PythonDetectionInterval", .type = TimeSpan, .help = "How often `PythonDetection` runs."},
      {.name = "LogDetectionInterval", .type = TimeSpan, .help = "How often `LogDetection` runs."},
  }};
}

Key make_task_keys() {
  return {.name = "task file", .type = Mapping, .help = "A task for ml_task", .members = {
      {.name = "TaskName", .help = "Up to 200 letters, digits, Chinese characters, `-` and `_`. Need not be unique.", .required = true, .other_names = {"Name", "JobName"}},
      {.name = "Description", .help = "Up to 500 characters.", .is_prose = true},
      {.name = "Entrypoint", .help = "The shell text that each instance runs.", .required = true, .other_names = {"Command", "Cmd"}},
      {.name = "Args", .help = "Added to `Entrypoint` after a space."},
      {.name = "Tags", .help = "Labels for the task.", .is_list = true},
      {.name = "UserCodePath", .help = "Code to upload: `dir/` for a folder's contents, `dir` for the folder itself, one file, or a `tos://` path of an earlier upload."},
      {.name = "RemoteMountCodePath", .help = "Where that code appears in the container; `/root/code` if absent."},
      {.name = "Envs", .type = Mapping, .help = "Environment variables.", .is_list = true, .members = {
          {.name = "Name", .help = "Letters, digits and `_`, not starting with a digit.", .required = true},
          {.name = "Value", .help = "Taken as written: `007` stays `007`.", .is_prose = true},
          {.name = "IsPrivate", .type = Boolean, .help = "Marks a secret, which is never printed or exported."},
      }},
      {.name = "ImageUrl", .help = "The container image. This or `Image` is needed.", .other_names = {"ImageSpec"}},
      {.name = "Image", .help = "An image by its old id, such as `ml_platform/pytorch:1.7`. `ImageUrl` wins."},
      {.name = "ImageCredential", .type = Mapping, .help = "The login for a private registry.", .members = {
          {.name = "RegistryUsername", .help = "The user."},
          {.name = "RegistryToken", .help = "The password or token, which is never printed or exported."},
      }},
      {.name = "ResourceQueueID", .help = "The queue, by id. Without a queue, the profile's `DefaultQueue` or the account's only one."},
      {.name = "ResourceQueueName", .help = "The queue, by name. It wins over the id.", .other_names = {"Queue"}},
      {.name = "ResourceGroupID", .help = "Obsolete, and has no effect."},
      {.name = "Framework", .type = Choice, .help = "How the instances work together; `Custom` if absent.", .choices = all_names(framework_names)},
      role_key(),
      {.name = "SharedMemory", .type = Gibibytes, .help = "The size of `/dev/shm`. Not a key of the vendor's, and no back end can set it yet.", .minimum = 0.001},
      {.name = "EphemeralStorage", .type = Gibibytes, .help = "Scratch disk for each instance. Not a key of the vendor's; only Slurm can ask for it.", .minimum = 0.001},
      {.name = "ActiveDeadlineSeconds", .type = TimeSpan, .help = "The longest that the task may run; 0 is no limit.", .other_names = {"Timeout"}},
      {.name = "DelayExitTimeSeconds", .type = TimeSpan, .help = "How long the containers are kept after the task ends."},
      {.name = "AccessType", .type = Choice, .help = "Who can see the task; `Queue` if absent.", .choices = all_names(access_type_names)},
      {.name = "AccessUsers", .help = "The users who can see it, with `AccessType: Queue`.", .is_list = true},
      {.name = "Preemptible", .type = Boolean, .help = "Runs on idle resources, outside the quota, and may be stopped at any time.", .other_names = {"EnableIdleResource"}},
      {.name = "Priority", .type = Integer, .help = "Higher starts first. Most users may give 2, 4 or 6.", .minimum = 1, .maximum = 9},
      retry_key(),
      diagnosis_key(),
      {.name = "PrivateNetwork", .type = Mapping, .help = "A private network to join.", .members = {
          {.name = "VpcId", .help = "The network."},
          {.name = "SubnetId", .help = "The subnet."},
          {.name = "SecurityGroupIds", .help = "The security groups.", .is_list = true},
      }},
      {.name = "CustomServices", .type = Mapping, .help = "Metrics that the task serves and the platform collects.", .is_list = true, .members = {
          {.name = "ListenPort", .type = Integer, .help = "The port.", .required = true, .minimum = 1, .maximum = 65'535},
          {.name = "Type", .type = Choice, .help = "The kind of service.", .choices = {"Metrics"}},
          {.name = "Path", .help = "The path in the URL."},
      }},
      {.name = "EnableTensorBoard", .type = Boolean, .help = "Turns TensorBoard on. Needs `TensorBoardStorage`."},
      tensorboard_storage_key(),
      {.name = "Storages", .type = Mapping, .help = "File systems and buckets to mount.", .is_list = true, .members = storage_keys(true), .other_names = {"Mounts", "Volumes"}},
      {.name = "SidecarMemoryRatio", .type = Number, .help = "The share of memory for the helper that mounts buckets.", .minimum = 0.05, .maximum = 0.5},
      {.name = "SidecarImage", .help = "Obsolete, and has no effect."},
      {.name = "CacheType", .type = Choice, .help = "The cache in front of buckets; `Cloudfs` if absent.", .choices = all_names(cache_type_names)},
  }};
}
// clang-format on

}  // namespace

const Key& task_keys() {
  static const Key table = make_task_keys();
  return table;
}

}  // namespace ml_task
