#include "server/api/object_path.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "server/api/api_error.hpp"

namespace ml_task::server {
namespace {

constexpr std::size_t max_key_size = 1024;
/// A file's name has at most 255 bytes, and its temporary file needs some of them for a suffix.
constexpr std::size_t max_name_size = 240;

/// A name may hold only letters, digits, `_` and `-`.
bool is_bucket_name(const std::string& name) {
  const auto is_allowed = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '_' || letter == '-';
  };
  return name.size() <= max_name_size && std::ranges::all_of(name, is_allowed);
}

bool bucket_exists(const std::string& bucket, const Scenario& scenario) {
  if (!is_bucket_name(bucket)) {
    return false;
  }
  return !scenario.buckets || std::ranges::count(*scenario.buckets, bucket) > 0;
}

bool is_plain_file_name(const std::string& name) {
  return !name.empty() && name.size() <= max_name_size && name != "." && name != ".." &&
         name.find('\0') == std::string::npos;
}

bool is_plain_key(const std::string& key) {
  return key.size() <= max_key_size && std::ranges::all_of(split(key, '/'), is_plain_file_name);
}

}  // namespace

ObjectPath ObjectPath::parse(const std::string& path) {
  const std::size_t slash = path.find('/', 1);
  ObjectPath object{.bucket = path.substr(0, slash).erase(0, 1)};
  if (slash != std::string::npos) {
    object.key = path.substr(slash + 1);
  }
  return object;
}

void ObjectPath::check(const Scenario& scenario) const {
  if (!bucket.empty() && !bucket_exists(bucket, scenario)) {
    throw ApiError(404, "NoSuchBucket", "The bucket does not exist.");
  }
  if (!key.empty() && !is_plain_key(key)) {
    throw ApiError(400, "InvalidArgument",
                   fmt::format("The built-in server takes only keys that are plain relative "
                               "paths of up to {} bytes, with names of up to {}.",
                               max_key_size, max_name_size));
  }
}

Path ObjectPath::file_in(const StateDirectory& directory) const {
  return directory.storage_folder() / "Tos" / bucket / key;
}

}  // namespace ml_task::server
