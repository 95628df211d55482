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

/// A NAS's address ends in its id, as in `HOST:/enas-cnbj0123`. Returns "" for any other address.
std::string nas_id_in(const std::string& address) {
  const Strings parts = split(address, '/');
  const bool has_id = parts.size() > 1 && parts[1].find("nas-") == 1;
  return has_id ? parts[1] : "";
}

/// Gives `storage` the half that it lacks, if `other` has both and shares the other half.
void take_missing_half(Storage& storage, const Storage& other, std::string Storage::* id,
                       std::string Storage::* address) {
  if (storage.type != other.type || (other.*id).empty() || (other.*address).empty()) {
    return;
  }
  if ((storage.*address).empty() && storage.*id == other.*id) {
    storage.*address = other.*address;
  } else if ((storage.*id).empty() && storage.*address == other.*address) {
    storage.*id = other.*id;
  }
}

}  // namespace

bool lacks_file_system(const Task& task) {
  return std::ranges::any_of(task.storages, lacks_id) ||
         (task.tensorboard_storage && lacks_id(*task.tensorboard_storage));
}

void fill_in_addresses(Task& task) {
  std::vector<Storage*> storages;
  storages.reserve(task.storages.size() + 1);
  for (Storage& storage : task.storages) {
    storages.push_back(&storage);
  }
  if (task.tensorboard_storage) {
    storages.push_back(&*task.tensorboard_storage);
  }
  for (Storage* const storage : storages) {
    if (storage->type == StorageType::Nas && storage->nas_id.empty()) {
      storage->nas_id = nas_id_in(storage->nas_address);
    }
  }
  for (Storage* const storage : storages) {
    for (const Storage* const other : storages) {
      take_missing_half(*storage, *other, &Storage::nas_id, &Storage::nas_address);
      take_missing_half(*storage, *other, &Storage::efs_id, &Storage::efs_address);
    }
  }
}

Findings fill_in_file_systems(Task& task, const QueueFacts& queue) {
  if (queue.catalog() == nullptr) {
    return {};  // such a queue mounts nothing
  }
  fill_in_addresses(task);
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
