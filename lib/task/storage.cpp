#include "task/storage.hpp"

#include <algorithm>

namespace ml_task {

bool StorageField::applies_to(StorageType type) const {
  return std::ranges::find(types, type) != types.end();
}

const std::vector<StorageField>& storage_fields() {
  using enum StorageType;
  // clang-format off
  static const std::vector<StorageField> fields{
      {"VepfsId", &Storage::vepfs_id, {Vepfs, VepfsAP}, "The file system's id.", {"Id"}},
      {"VepfsName", &Storage::vepfs_name, {Vepfs, VepfsAP}, "The file system's name."},
      {"VepfsAccessPointId", &Storage::vepfs_access_point_id, {VepfsAP}, "The access point."},
      {"NasId", &Storage::nas_id, {Nas}, "The file system's id; if absent, it is read from `NasAddr`."},
      {"NasAddr", &Storage::nas_address, {Nas}, "The file system's address."},
      {"NasAccessPonintId", &Storage::nas_access_point_id, {Nas}, "The access point. The spelling is Volcengine's."},
      {"VolcEfsId", &Storage::efs_id, {VolcEfs}, "The file system's id."},
      {"VolcEfsAddr", &Storage::efs_address, {VolcEfs}, "The file system's address. `volc` does not have this key."},
      {"VolcEfsAccessPointId", &Storage::efs_access_point_id, {VolcEfs}, "The access point."},
      {"SubPath", &Storage::sub_path, {Vepfs, VepfsAP, Nas, VolcEfs}, "The folder to mount; the root if absent."},
      {"Bucket", &Storage::bucket, {TosFuse, Tos, Sfcs}, "The bucket."},
      {"Prefix", &Storage::prefix, {TosFuse, Tos, Sfcs}, "The folder in the bucket."},
      {"FsName", &Storage::cloudfs_name, {Tos}, "The CloudFS instance that serves the bucket."},
      {"FileSystemName", &Storage::sfcs_name, {Sfcs}, "The SFCS instance that serves the bucket."},
  };
  // clang-format on
  return fields;
}

}  // namespace ml_task
