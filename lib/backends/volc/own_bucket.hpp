#pragma once

#include <string>

#include "util/cache_file.hpp"

// Finds the bucket that holds code and the copies of logs.

namespace ml_task::volc {

class Api;

/// The platform makes one bucket for each account and region, whose name starts with this.
inline constexpr std::string_view platform_bucket_prefix = "ml-platform-auto-created-required-";

inline constexpr const char* bucket_hint =
    "make a TOS bucket in the queue's region, and put its name in ML_TASK_CODE_BUCKET or in "
    "`CodeBucket` of the profile; `ml_task configure` lists the account's buckets";

class OwnBucket {
 public:
  explicit OwnBucket(Api& api) : api_(api) {}

  /// Returns the profile's bucket, or else the platform's. Throws Error if the name is malformed,
  /// or if the account's id cannot be had.
  const std::string& name();
  /// Throws Error unless the bucket exists and may be used.
  void check();

 private:
  std::string account_id();

  Api& api_;
  std::string name_;
};

/// Returns the file in which this machine remembers one fact about the keys that are in use.
CacheFile fact_about_keys(Api& api, std::string_view fact);

}  // namespace ml_task::volc
