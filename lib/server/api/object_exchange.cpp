// The operations of object storage.

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>

#include "http/signing.hpp"
#include "server/api/exchange.hpp"
#include "server/api/object_path.hpp"
#include "server/api/routes.hpp"
#include "server/state_directory.hpp"
#include "util/digest.hpp"
#include "util/random.hpp"

namespace ml_task::server {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t min_part_size = std::size_t{5} << 20U;
constexpr std::int64_t max_parts = 10'000;

std::string entity_tag(std::string_view bytes) {
  return fmt::format("\"{}\"", md5_hex(bytes));
}

/// Only a caller who may list objects is told that one does not exist.
ApiError access_denied() {
  return {403, "AccessDenied", "Access Denied"};
}

/// A file that a task writes to a mounted bucket becomes an object only when it is closed. The
/// kernel refuses a read lease on a file that is open for writing.
bool is_being_written(const Path& path) {
  const Descriptor file = open_file(path, O_RDONLY);
  // A writer that comes while we hold the lease would otherwise end us with SIGIO.
  fcntl(file.get(), F_SETSIG, SIGURG);
  return fcntl(file.get(), F_SETLEASE, F_RDLCK) != 0 && errno == EAGAIN;
}

class ObjectExchange final : public Exchange {
 public:
  explicit ObjectExchange(const http::Request& request)
      : request_(request), object_(ObjectPath::parse(request.path)) {}

  [[nodiscard]] std::string service() const override { return http::object_service; }

  [[nodiscard]] std::string action() const override {
    const Route* const route = find_route();
    return route == nullptr ? request_.method : route->action;
  }

  [[nodiscard]] Json parameters() const override {
    return {{"Bucket", object_.bucket}, {"Key", object_.key}, {"Bytes", request_.body.size()}};
  }

  http::Response perform(Platform& platform, const std::string& /*user*/) override {
    platform_ = &platform;
    const Route* const route = find_route();
    if (route == nullptr && platform.scenario.has_only_developer_rights) {
      throw access_denied();
    }
    if (route == nullptr) {
      throw ApiError(405, "MethodNotAllowed", "The built-in server does not have this operation.");
    }
    object_.check(platform.scenario);
    check_body_hash();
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
  /// What a request is about. `NewUpload` has the parameter `uploads`, and `Upload` has `uploadId`.
  enum class Target : std::uint8_t { Service, Bucket, Object, NewUpload, Upload };

  struct Route {
    const char* action;
    const char* method;
    Target target;
    http::Response (ObjectExchange::*perform)() const;
  };

  [[nodiscard]] Target request_target() const {
    if (object_.key.empty()) {
      return object_.bucket.empty() ? Target::Service : Target::Bucket;
    }
    Target target = object_.bucket.empty() ? Target::Service : Target::Object;
    for (const http::Field& parameter : request_.query) {
      if (parameter.name == "uploads") {
        target = Target::NewUpload;
      } else if (parameter.name == "uploadId") {
        target = Target::Upload;
      }
    }
    return target;
  }

  [[nodiscard]] const Route* find_route() const {
    static constexpr auto routes = std::to_array<Route>({
        {"ListBuckets", "GET", Target::Service, &ObjectExchange::list_buckets},
        {"HeadBucket", "HEAD", Target::Bucket, &ObjectExchange::head_bucket},
        {"PutObject", "PUT", Target::Object, &ObjectExchange::put_object},
        {"GetObject", "GET", Target::Object, &ObjectExchange::get_object},
        {"HeadObject", "HEAD", Target::Object, &ObjectExchange::head_object},
        {"CreateMultipartUpload", "POST", Target::NewUpload, &ObjectExchange::create_upload},
        {"UploadPart", "PUT", Target::Upload, &ObjectExchange::upload_part},
        {"CompleteMultipartUpload", "POST", Target::Upload, &ObjectExchange::complete_upload},
        {"AbortMultipartUpload", "DELETE", Target::Upload, &ObjectExchange::abort_upload},
    });
    const Target target = request_target();
    for (const Route& route : routes) {
      if (request_.method == route.method && target == route.target) {
        return &route;
      }
    }
    return nullptr;
  }

  void check_body_hash() const {
    const std::string stated = http::header_value(request_.headers, "x-tos-content-sha256");
    const bool is_stated = !stated.empty() && stated != "UNSIGNED-PAYLOAD";
    if (is_stated && stated != sha256_hex(request_.body)) {
      throw ApiError(400, "ContentSHA256Mismatch", "The body does not have the stated hash.");
    }
  }

  static http::Response json_response(const Json& body) {
    return {.status = 200,
            .headers = {{"Content-Type", "application/json"}},
            .body = to_compact_json(body)};
  }

  [[nodiscard]] Path object_file() const { return object_.file_in(platform_->directory); }

  void make_parent_folders() const {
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
    if (std::error_code ignored;
        !fs::is_regular_file(object_file(), ignored) || is_being_written(object_file())) {
      if (platform_->scenario.has_only_developer_rights) {
        throw access_denied();
      }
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
    make_parent_folders();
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
    if (!first) {
      return content(200, 0, size);
    }
    const std::int64_t last = std::min(size - 1, parse_integer(range.back()).value_or(size));
    if (*first > last) {
      throw ApiError(416, "InvalidRange", "The range is outside the object.");
    }
    http::Response response = content(206, *first, last + 1 - *first);
    response.headers.push_back(
        {"Content-Range", fmt::format("bytes {}-{}/{}", *first, last, size)});
    return response;
  }

  [[nodiscard]] http::Response content(int status, std::int64_t offset, std::int64_t size) const {
    const Descriptor file = open_file(object_file(), O_RDONLY);
    lseek(file.get(), offset, SEEK_SET);
    return {.status = status,
            .headers = {{"Content-Type", "application/octet-stream"}},
            .body = read_up_to(file.get(), size, object_.key)};
  }

  [[nodiscard]] http::Response create_upload() const {
    const std::string id = 'u' + random_word(20);
    make_directories(platform_->directory.uploads_folder() / id);
    return json_response({{"Bucket", object_.bucket}, {"Key", object_.key}, {"UploadId", id}});
  }

  /// A part's file is named by its number and its ETag, so a completion must give both correctly.
  [[nodiscard]] http::Response upload_part() const {
    const std::int64_t number =
        parse_integer(http::header_value(request_.query, "partNumber")).value_or(0);
    if (number < 1 || number > max_parts) {
      throw ApiError(400, "InvalidArgument", "partNumber is 1 to 10000.");
    }
    http::Response response = receipt();
    const Path file = part_file(number, http::header_value(response.headers, "ETag"));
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
      const bool is_last = &part == &parts.back();
      if (!bytes || (bytes->size() < min_part_size && !is_last)) {
        throw ApiError(400, bytes ? "EntityTooSmall" : "InvalidPart",
                       "A part is missing, or is under 5 MiB and not the last.");
      }
      write_all(file.get(), *bytes, whole.native());
      checksum = crc64(*bytes, checksum);
    }
    make_parent_folders();
    fs::rename(whole, object_file());
    fs::remove_all(upload_folder());
    http::Response response = json_response(
        {{"Bucket", object_.bucket}, {"Key", object_.key}, {"ETag", entity_tag(request_.body)}});
    response.headers.push_back({"x-tos-hash-crc64ecma", std::to_string(checksum)});
    return response;
  }

  [[nodiscard]] http::Response abort_upload() const {
    fs::remove_all(upload_folder());
    return {.status = 204};
  }

  const http::Request& request_;
  ObjectPath object_;
  std::string id_ = new_request_id();
  const Platform* platform_ = nullptr;
};

}  // namespace

std::unique_ptr<Exchange> make_object_exchange(const http::Request& request) {
  return std::make_unique<ObjectExchange>(request);
}

}  // namespace ml_task::server
