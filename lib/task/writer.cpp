#include "task/writer.hpp"

#include <algorithm>
#include <array>

#include "task/task_fields.hpp"

namespace ml_task {
namespace {

/// The order of the keys in an export, which follows the vendor's. Never change it: a task's hash
/// depends on it. A new key need not be listed, and then comes after these.
// clang-format off
constexpr auto export_order = std::to_array<std::string_view>({
    "TaskName", "Description", "Entrypoint", "Args", "Tags", "UserCodePath", "RemoteMountCodePath",
    "Envs", "ResourceQueueID", "ResourceQueueName", "ResourceGroupID", "Framework", "TaskRoleSpecs",
    "ActiveDeadlineSeconds", "DelayExitTimeSeconds", "Preemptible", "Priority", "AccessType",
    "AccessUsers", "EnableTensorBoard", "TensorBoardStorage", "Storages", "SharedMemory",
    "EphemeralStorage", "SidecarMemoryRatio", "SidecarImage", "ImageUrl", "Image", "ImageCredential",
    "CacheType", "RetryOptions", "DiagOptions", "PrivateNetwork", "CustomServices"});
// clang-format on

std::ptrdiff_t position_in_export(const Entry& entry) {
  return std::ranges::find(export_order, entry.key) - export_order.begin();
}

}  // namespace

Node to_document(const ResourceSpec& spec) {
  return write_fields(resource_spec_fields(), spec);
}

Node to_document(const Task& task) {
  Node document = write_fields(task_fields(), task);
  std::ranges::stable_sort(document.entries, {}, position_in_export);
  return document;
}

Node to_sparse_document(const Task& task) {
  const Node defaults = to_document(Task{});
  Node node = to_document(task);
  std::erase_if(node.entries,
                [&](const Entry& entry) { return same_content(entry.value, defaults[entry.key]); });
  return node;
}

}  // namespace ml_task
