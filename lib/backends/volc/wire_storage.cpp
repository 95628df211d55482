#include "backends/volc/wire_storage.hpp"

#include <algorithm>

namespace ml_task::volc {
namespace {

struct WireField {
  const char* path;  ///< below `Config`, with slashes
  std::string Storage::* member;
};

/// How one kind of storage is written. Of those for a type, the first whose `needs` is set is used.
struct WireForm {
  StorageType type;
  const char* name;
  std::string Storage::* needs;
  std::vector<WireField> fields;
};

const std::vector<WireForm>& wire_forms() {
  using enum StorageType;
  using S = Storage;
  // An access point's block has no room for a sub-path, so the plain block goes along with it.
  // clang-format off
  static const std::vector<WireForm> forms{
      {Vepfs, "Vepfs", nullptr, {{"Vepfs/Id", &S::vepfs_id}, {"Vepfs/FileSystemName", &S::vepfs_name}, {"Vepfs/SubPath", &S::sub_path}}},
      {VepfsAP, "VepfsAP", nullptr, {{"VepfsAP/Id", &S::vepfs_id}, {"VepfsAP/AccessPointId", &S::vepfs_access_point_id},
                                     {"Vepfs/Id", &S::vepfs_id}, {"Vepfs/FileSystemName", &S::vepfs_name}, {"Vepfs/SubPath", &S::sub_path}}},
      {Nas, "NasAP", &S::nas_access_point_id, {{"NasAP/Id", &S::nas_id}, {"NasAP/AccessPointId", &S::nas_access_point_id},
                                               {"Nas/Id", &S::nas_id}, {"Nas/Addr", &S::nas_address}, {"Nas/SubPath", &S::sub_path}}},
      {Nas, "Nas", nullptr, {{"Nas/Id", &S::nas_id}, {"Nas/Addr", &S::nas_address}, {"Nas/SubPath", &S::sub_path}}},
      {VolcEfs, "EfsAP", &S::efs_access_point_id, {{"EfsAP/Id", &S::efs_id}, {"EfsAP/AccessPointId", &S::efs_access_point_id},
                                                   {"Efs/Id", &S::efs_id}, {"Efs/Addr", &S::efs_address}, {"Efs/SubPath", &S::sub_path}}},
      {VolcEfs, "Efs", nullptr, {{"Efs/Id", &S::efs_id}, {"Efs/Addr", &S::efs_address}, {"Efs/SubPath", &S::sub_path}}},
      {TosFuse, "Tos", nullptr, {{"Tos/Bucket", &S::bucket}, {"Tos/Prefix", &S::prefix}}},
      {Tos, "Cfs", nullptr, {{"Cfs/FileSystemName", &S::cloudfs_name}, {"Cfs/Tos/Bucket", &S::bucket}, {"Cfs/Tos/Prefix", &S::prefix}}},
      {Sfcs, "Sfcs", nullptr, {{"Sfcs/FileSystemName", &S::sfcs_name}, {"Sfcs/Tos/Bucket", &S::bucket}, {"Sfcs/Tos/Prefix", &S::prefix}}},
  };
  // clang-format on
  return forms;
}

const WireForm& form_of(const Storage& storage) {
  return *std::ranges::find_if(wire_forms(), [&](const WireForm& form) {
    const bool has_what_it_needs = form.needs == nullptr || !(storage.*form.needs).empty();
    return form.type == storage.type && has_what_it_needs;
  });
}

}  // namespace

Json storage_to_wire(const Storage& storage) {
  const WireForm& form = form_of(storage);
  Json config{{form.name, Json::object()}};
  for (const WireField& field : form.fields) {
    if (!(storage.*field.member).empty()) {
      config[Json::json_pointer(std::string("/") + field.path)] = storage.*field.member;
    }
  }
  if (storage.type == StorageType::Tos && storage.cache_capacity) {
    config["Cfs"]["Options"]["MetaCacheCapacity"] = *storage.cache_capacity;
  }
  if (storage.type == StorageType::Tos && storage.cache_expiry_minutes) {
    config["Cfs"]["Options"]["MetaCacheExpiryMinutes"] = *storage.cache_expiry_minutes;
  }
  return {{"Type", form.name},
          {"MountPath", storage.mount_path},
          {"ReadOnly", storage.read_only},
          {"Config", std::move(config)}};
}

std::optional<Storage> storage_from_wire(JsonView wire) {
  const std::string name = wire["Type"].text();
  const auto form =
      std::ranges::find_if(wire_forms(), [&](const WireForm& one) { return name == one.name; });
  if (form == wire_forms().end()) {
    return std::nullopt;
  }
  const JsonView cache = wire["Config"]["Cfs"]["Options"];
  Storage storage{.type = form->type,
                  .mount_path = wire["MountPath"].text(),
                  .read_only = wire["ReadOnly"].flag(),
                  .cache_capacity = cache["MetaCacheCapacity"].integer(),
                  .cache_expiry_minutes = cache["MetaCacheExpiryMinutes"].integer()};
  for (const WireField& field : form->fields) {
    JsonView value = wire["Config"];
    for (const std::string& step : split(field.path, '/')) {
      value = value[step];
    }
    if (value.has_content()) {
      storage.*field.member = value.text();
    }
  }
  return storage;
}

}  // namespace ml_task::volc
