#pragma once

#include <string>

#include "server/simulation/scenario.hpp"
#include "server/state_directory.hpp"

namespace ml_task::server {

/// The bucket and key that a request for object storage names. An object is stored as a plain file,
/// in the folder that a task sees when it mounts the bucket.
struct ObjectPath {
  std::string bucket;  ///< empty for a request about all buckets
  std::string key;     ///< empty for a request about the bucket itself

  /// Reads `/BUCKET/KEY`.
  static ObjectPath parse(const std::string& path);

  /// Throws ApiError if there is no such bucket, or if the key is not a safe relative path.
  void check(const Scenario& scenario) const;
  /// Call this only after check().
  [[nodiscard]] Path file_in(const StateDirectory& directory) const;
};

}  // namespace ml_task::server
