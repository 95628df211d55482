#include "task/storage_checks.hpp"

#include <fmt/core.h>

#include <set>

namespace ml_task {
namespace {

/// Returns the keys that are set, but that this type of storage does not have.
Strings keys_of_other_types(const Storage& storage) {
  Strings keys;
  for (const StorageField& field : storage_fields()) {
    if (!(storage.*field.member).empty() && !field.applies_to(storage.type)) {
      keys.push_back(field.key);
    }
  }
  if (storage.type != StorageType::Tos && storage.cache_capacity) {
    keys.emplace_back("MetaCacheCapacity");
  }
  if (storage.type != StorageType::Tos && storage.cache_expiry_minutes) {
    keys.emplace_back("MetaCacheExpiryMinutes");
  }
  return keys;
}

/// Returns the key without which the storage cannot be mounted, if that is missing.
std::optional<std::string> missing_required_key(const Storage& storage) {
  const StorageType type = storage.type;
  const bool is_bucket =
      type == StorageType::TosFuse || type == StorageType::Tos || type == StorageType::Sfcs;
  if (is_bucket && storage.bucket.empty()) {
    return "Bucket";
  }
  if (type == StorageType::Nas && storage.nas_id.empty() && storage.nas_address.empty()) {
    return "NasId";
  }
  if (type == StorageType::VolcEfs && storage.efs_id.empty()) {
    return "VolcEfsId";
  }
  if (type == StorageType::VepfsAP && storage.vepfs_access_point_id.empty()) {
    return "VepfsAccessPointId";
  }
  return std::nullopt;
}

/// The vendor's own samples leave these keys out, yet users report refusals without them.
std::optional<std::string> missing_advised_key(const Storage& storage) {
  if (storage.type == StorageType::Tos && storage.cloudfs_name.empty()) {
    return "FsName";
  }
  if (storage.type == StorageType::Sfcs && storage.sfcs_name.empty()) {
    return "FileSystemName";
  }
  return std::nullopt;
}

/// `key` is the storage's own key, such as `Storages[0]`.
void check_storage_keys(const Storage& storage, const std::string& key, Findings& findings) {
  const std::string type = name_of(storage_type_names, storage.type);
  for (const std::string& member : keys_of_other_types(storage)) {
    findings.push_back(
        {Severity::Warning, "no-effect", fmt::format("{}.{}", key, member),
         fmt::format("`{}` does not apply to a `{}` storage, and is ignored", member, type),
         "remove it, or check `Type`"});
  }
  constexpr const char* help = "add it; the console shows it on the storage's page";
  if (const std::optional<std::string> member = missing_required_key(storage)) {
    findings.push_back({Severity::Error, "incomplete-storage", key + ".Type",
                        fmt::format("this `{}` storage has no `{}`", type, *member), help});
  }
  if (const std::optional<std::string> member = missing_advised_key(storage)) {
    findings.push_back(
        {Severity::Warning, "incomplete-storage", key + ".Type",
         fmt::format("this `{}` storage has no `{}`, so the platform may refuse it", type, *member),
         help});
  }
}

/// Adds the path to `used`, which holds those of the earlier storages.
void check_mount_path(const std::string& path, const std::string& key, std::set<std::string>& used,
                      Findings& findings) {
  if (path.empty()) {
    return;
  }
  const std::string without_final_slashes = path.substr(0, path.find_last_not_of('/') + 1);
  if (!path.starts_with('/')) {
    findings.push_back({Severity::Error, "invalid-value", key,
                        "`MountPath` must be an absolute path", "start it with `/`"});
  } else if (!used.insert(without_final_slashes).second) {
    findings.push_back({Severity::Error, "duplicate-name", key,
                        fmt::format("two storages are mounted at `{}`", path),
                        "give each its own path"});
  }
}

void check_code_mount_path(const Task& task, Findings& findings) {
  const std::string& path = task.code_mount_path;
  if (task.code_path.empty() || path.empty()) {
    return;
  }
  const bool is_root = path.find_first_not_of('/') == std::string::npos;
  if (!path.starts_with('/') || is_root) {
    findings.push_back({Severity::Error, "invalid-value", "RemoteMountCodePath",
                        "`RemoteMountCodePath` must be an absolute path, and not the root",
                        "write one such as `/root/code`"});
  }
}

}  // namespace

Findings check_task_storages(const Task& task, const Node& document) {
  Findings findings;
  std::set<std::string> mount_paths;
  for (std::size_t i = 0; i < task.storages.size(); ++i) {
    const Storage& storage = task.storages[i];
    check_mount_path(storage.mount_path, item_key("Storages", i, "MountPath"), mount_paths,
                     findings);
    // A missing or wrong `Type` has been reported already, and the other keys depend on it.
    if (!document["Storages"].items[i]["Type"].is_empty()) {
      check_storage_keys(storage, item_key("Storages", i), findings);
    }
  }
  check_code_mount_path(task, findings);
  if (task.tensorboard_storage && !document["TensorBoardStorage"]["Type"].is_empty()) {
    check_storage_keys(*task.tensorboard_storage, "TensorBoardStorage", findings);
  }
  return findings;
}

}  // namespace ml_task
