#include "resources/file_systems.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace ml_task {
namespace {

bool lacks_id(const Storage& storage) {
  return (storage.type == StorageType::Vepfs || storage.type == StorageType::VepfsAP) &&
         storage.vepfs_id.empty();
}

Finding fill_in_file_system(Storage& storage, const std::string& key, const QueueFacts& queue) {
  const Strings& known = queue.catalog()->file_systems;
  if (known.size() != 1) {
    return {Severity::Warning, "incomplete-storage", key + ".Type",
            "this storage has no `VepfsId`, so the platform may refuse it",
            known.empty() ? "add it; the console shows it on the storage's page"
                          : "add it: the queue has " + list_choices(known)};
  }
  storage.vepfs_id = known.front();
  return {Severity::Note, "file-system-chosen", key,
          fmt::format("`{}` has no `VepfsId`, so it takes {}, the only file system of queue `{}`",
                      key, known.front(), queue.label())};
}

}  // namespace

bool lacks_file_system(const Task& task) {
  return std::ranges::any_of(task.storages, lacks_id) ||
         (task.tensorboard_storage && lacks_id(*task.tensorboard_storage));
}

Findings fill_in_file_systems(Task& task, const QueueFacts& queue) {
  if (queue.catalog() == nullptr) {
    return {};  // such a queue mounts nothing
  }
  Findings findings;
  for (std::size_t i = 0; i < task.storages.size(); ++i) {
    if (lacks_id(task.storages[i])) {
      findings.push_back(fill_in_file_system(task.storages[i], item_key("Storages", i), queue));
    }
  }
  if (task.tensorboard_storage && lacks_id(*task.tensorboard_storage)) {
    findings.push_back(fill_in_file_system(*task.tensorboard_storage, "TensorBoardStorage", queue));
  }
  return findings;
}

}  // namespace ml_task
