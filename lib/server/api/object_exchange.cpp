#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "http/signing.hpp"
#include "server/api/exchange.hpp"
#include "server/api/routes.hpp"
#include "server/state_directory.hpp"
#include "util/digest.hpp"
#include "util/random.hpp"

// Object storage. An object is a plain file, in the folder that a task's mount of its bucket shows.

namespace ml_task::server {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t smallest_part = std::size_t{5} << 20U;
constexpr std::int64_t max_parts = 10'000;
constexpr std::size_t longest_key = 1024;
/// A file's name has at most 255 bytes, and that of a temporary one is longer than its own.
constexpr std::size_t longest_name = 240;

std::string entity_tag(std::string_view bytes) {
  return fmt::format("\"{}\"", md5_hex(bytes));
}

class ObjectExchange final : public Exchange {
 public:
  explicit ObjectExchange(const http::Request& request) : request_(request) {
    const std::size_t slash = std::min(request.path.find('/', 1), request.path.size());
    bucket_ = request.path.substr(0, slash).erase(0, 1);
    key_ = request.path.substr(std::min(slash + 1, request.path.size()));
  }

  [[nodiscard]] std::string service() const override { return http::object_service; }

  [[nodiscard]] std::string action() const override {
    const Route* const route = find_route();
    return route == nullptr ? request_.method : route->action;
  }

  [[nodiscard]] Json parameters() const override {
    return {{"Bucket", bucket_}, {"Key", key_}, {"Bytes", request_.body.size()}};
  }

  http::Response perform(Platform& platform, const std::string& /*user*/) override {
    platform_ = &platform;
    const Route* const route = find_route();
    if (route == nullptr) {
      throw ApiError(405, "MethodNotAllowed", "The built-in server does not have this operation.");
    }
    check_names();
    const std::string stated_hash = http::header_value(request_.headers, "x-tos-content-sha256");
    if (!stated_hash.empty() && stated_hash != "UNSIGNED-PAYLOAD" &&
        stated_hash != sha256_hex(request_.body)) {
      throw ApiError(400, "ContentSHA256Mismatch", "The body does not have the stated hash.");
    }
    http::Response response = (this->*route->perform)();
    response.headers.push_back({"x-tos-request-id", id_});
    return response;
  }

  [[nodiscard]] http::Response failure(const ApiError& error) const override {
    http::Response response =
        json_response({{"Code", error.code}, {"Message", error.what()}, {"RequestId", id_}});
    response.status = error.status;
    response.headers.push_back({"x-tos-request-id", id_});
    return response;
  }

 private:
  struct Route {
    const char* action;
    const char* method;
    const char* target;  ///< "service", "bucket", "object", or the parameter that marks it
    http::Response (ObjectExchange::*perform)() const;
  };

  [[nodiscard]] const Route* find_route() const {
    static constexpr auto routes = std::to_array<Route>({
        {"ListBuckets", "GET", "service", &ObjectExchange::list_buckets},
        {"HeadBucket", "HEAD", "bucket", &ObjectExchange::head_bucket},
        {"PutObject", "PUT", "object", &ObjectExchange::put_object},
        {"GetObject", "GET", "object", &ObjectExchange::get_object},
        {"HeadObject", "HEAD", "object", &ObjectExchange::head_object},
        {"CreateMultipartUpload", "POST", "uploads", &ObjectExchange::create_upload},
        {"UploadPart", "PUT", "uploadId", &ObjectExchange::upload_part},
        {"CompleteMultipartUpload", "POST", "uploadId", &ObjectExchange::complete_upload},
        {"AbortMultipartUpload", "DELETE", "uploadId", &ObjectExchange::abort_upload},
    });
    std::string target = bucket_.empty() ? "service" : (key_.empty() ? "bucket" : "object");
    for (const http::Field& parameter : request_.query) {
      if (!key_.empty() && (parameter.name == "uploads" || parameter.name == "uploadId")) {
        target = parameter.name;
      }
    }
    const auto* const found = std::ranges::find_if(routes, [&](const Route& route) {
      return request_.method == route.method && target == route.target;
    });
    return found == routes.end() ? nullptr : found;
  }

  void check_names() const {
    const std::optional<Strings>& buckets = platform_->scenario.buckets;
    if (!bucket_.empty() &&
        (bucket_.size() > longest_name || !is_identifier('_' + replace_all(bucket_, "-", "")) ||
         (buckets && std::ranges::count(*buckets, bucket_) == 0))) {
      throw ApiError(404, "NoSuchBucket", "The bucket does not exist.");
    }
    const auto is_odd = [](const std::string& part) {
      return part.empty() || part.size() > longest_name || part == "." || part == ".." ||
             contains(part, {"\0", 1});
    };
    if (key_.size() > longest_key ||
        (!key_.empty() && std::ranges::any_of(split(key_, '/'), is_odd))) {
      throw ApiError(400, "InvalidArgument",
                     fmt::format("The built-in server takes only keys that are plain relative "
                                 "paths of up to {} bytes, with names of up to {}.",
                                 longest_key, longest_name));
    }
  }

  static http::Response json_response(const Json& body) {
    return {.status = 200,
            .headers = {{"Content-Type", "application/json"}},
            .body = to_compact_json(body)};
  }

  [[nodiscard]] Path object_file() const {
    return platform_->directory.storage_folder() / "Tos" / bucket_ / key_;
  }

  void make_room_for_object() const {
    std::error_code ignored;
    bool clashes = fs::is_directory(object_file(), ignored);
    for (Path above = object_file().parent_path(); above.has_relative_path();
         above = above.parent_path()) {
      clashes = clashes || fs::is_regular_file(above, ignored);
    }
    if (clashes) {
      throw ApiError(409, "InvalidArgument",
                     "The built-in server cannot have both an object and a folder of one name.");
    }
    make_directories(object_file().parent_path());
  }

  [[nodiscard]] std::int64_t object_size() const {
    if (std::error_code ignored; !fs::is_regular_file(object_file(), ignored)) {
      throw ApiError(404, "NoSuchKey", "The object does not exist.");
    }
    return static_cast<std::int64_t>(fs::file_size(object_file()));
  }

  [[nodiscard]] Path upload_folder() const {
    const std::string id = http::header_value(request_.query, "uploadId");
    Path folder = platform_->directory.uploads_folder() / id;
    if (!is_identifier(id) || !path_exists(folder)) {
      throw ApiError(404, "NoSuchUpload", "The upload does not exist.");
    }
    return folder;
  }

  [[nodiscard]] http::Response receipt() const {
    return {.status = 200,
            .headers = {{"ETag", entity_tag(request_.body)},
                        {"x-tos-hash-crc64ecma", std::to_string(crc64(request_.body))}}};
  }

  [[nodiscard]] http::Response list_buckets() const {
    Json buckets = Json::array();
    for (const std::string& name :
         platform_->scenario.buckets.value_or(Strings{server_code_bucket})) {
      buckets.push_back({{"Name", name}, {"Location", server_region}});
    }
    return json_response({{"Buckets", std::move(buckets)}});
  }

  [[nodiscard]] http::Response head_bucket() const {
    return {.status = 200, .headers = {{"x-tos-bucket-region", server_region}}};
  }

  [[nodiscard]] http::Response put_object() const {
    make_room_for_object();
    replace_file(object_file(), request_.body);
    return receipt();
  }

  [[nodiscard]] http::Response head_object() const {
    return {.status = 200, .headers = {{"Content-Length", std::to_string(object_size())}}};
  }

  [[nodiscard]] http::Response get_object() const {
    const std::int64_t size = object_size();
    const Strings range =
        split(replace_all(http::header_value(request_.headers, "Range"), "bytes=", ""), '-');
    const std::optional<std::int64_t> first = parse_integer(range.front());
    const std::int64_t last =
        std::min(size - 1, first ? parse_integer(range.back()).value_or(size) : size);
    if (first > last) {
      throw ApiError(416, "InvalidRange", "The range is outside the object.");
    }
    const Descriptor file = open_file(object_file(), O_RDONLY);
    lseek(file.get(), first.value_or(0), SEEK_SET);
    http::Response response{.status = first ? 206 : 200,
                            .headers = {{"Content-Type", "application/octet-stream"}},
                            .body = read_up_to(file.get(), last + 1 - first.value_or(0), key_)};
    if (first) {
      response.headers.push_back(
          {"Content-Range", fmt::format("bytes {}-{}/{}", *first, last, size)});
    }
    return response;
  }

  [[nodiscard]] http::Response create_upload() const {
    const std::string id = 'u' + random_word(20);
    make_directories(platform_->directory.uploads_folder() / id);
    return json_response({{"Bucket", bucket_}, {"Key", key_}, {"UploadId", id}});
  }

  /// A part's file is named by its number and its tag, which the completion has to get right.
  [[nodiscard]] http::Response upload_part() const {
    const std::int64_t number =
        parse_integer(http::header_value(request_.query, "partNumber")).value_or(0);
    if (number < 1 || number > max_parts) {
      throw ApiError(400, "InvalidArgument", "partNumber is 1 to 10000.");
    }
    http::Response response = receipt();
    const Path file = part_file(number, response.headers.front().value);
    write_all(open_file(file, O_WRONLY | O_CREAT | O_TRUNC).get(), request_.body, file.native());
    return response;
  }

  [[nodiscard]] Path part_file(std::int64_t number, const std::string& tag) const {
    return upload_folder() / fmt::format("{}-{}", number, md5_hex(replace_all(tag, "\"", "")));
  }

  [[nodiscard]] http::Response complete_upload() const {
    const Json body = parse_json(request_.body).value_or(Json());
    const std::vector<JsonView> parts = JsonView(body)["Parts"].items();
    const Path whole = upload_folder() / "whole";
    const Descriptor file = open_file(whole, O_WRONLY | O_CREAT | O_TRUNC);
    std::uint64_t checksum = 0;
    for (const JsonView& part : parts) {
      const std::optional<std::string> bytes =
          read_file(part_file(part["PartNumber"].integer().value_or(0), part["ETag"].text()));
      if (!bytes || (bytes->size() < smallest_part && &part != &parts.back())) {
        throw ApiError(400, bytes ? "EntityTooSmall" : "InvalidPart",
                       "A part is missing, or is under 5 MiB and not the last.");
      }
      write_all(file.get(), *bytes, whole.native());
      checksum = crc64(*bytes, checksum);
    }
    make_room_for_object();
    fs::rename(whole, object_file());
    fs::remove_all(upload_folder());
    http::Response response =
        json_response({{"Bucket", bucket_}, {"Key", key_}, {"ETag", entity_tag(request_.body)}});
    response.headers.push_back({"x-tos-hash-crc64ecma", std::to_string(checksum)});
    return response;
  }

  [[nodiscard]] http::Response abort_upload() const {
    fs::remove_all(upload_folder());
    return {.status = 204};
  }

  const http::Request& request_;
  std::string bucket_;
  std::string key_;
  std::string id_ = new_request_id();
  const Platform* platform_ = nullptr;
};

}  // namespace

std::unique_ptr<Exchange> make_object_exchange(const http::Request& request) {
  return std::make_unique<ObjectExchange>(request);
}

}  // namespace ml_task::server
