#pragma once

#include <functional>
#include <memory>
#include <string>

#include "backend/backend.hpp"
#include "config/hosts.hpp"
#include "config/profile.hpp"
#include "config/role.hpp"
#include "http/client.hpp"
#include "util/access_keys.hpp"

// The back end for Volcengine ML Platform, through its API of 2024-07-01. The built-in server
// speaks the same API. To follow a submit, start at submission.hpp.

namespace ml_task::volc {

/// The services' addresses, and the keys to sign with.
struct Connection {
  http::Endpoint api;
  http::Endpoint identity_service;
  http::Endpoint log_service;
  http::Endpoint object_service;
  bool has_bucket_in_path = false;  ///< If false, the bucket is the start of the host name.
  std::string region;
  AccessKeys keys;
  std::string log_topic;
  http::Fields extra_headers;
  std::string key_origin;           ///< where the credentials were found, for messages
  std::optional<AssumedRole> role;  ///< If set, requests are signed with its temporary keys.
};

/// Gives each service its URL in `hosts`, or else `endpoint`, or else the cloud's host for the
/// region. Throws Error if a URL is malformed.
Connection connection_to(const std::string& endpoint, const std::string& region, AccessKeys keys,
                         const Hosts& hosts = {}, Cloud cloud = Cloud::Volcengine);

inline constexpr std::chrono::seconds default_log_lag{10};
inline constexpr std::chrono::seconds default_retry_lag{120};

struct Settings {
  /// It is called before the first request, and again after one that got no reply or whose keys
  /// were refused.
  std::function<Connection()> connect;
  /// `connect` starts the server if it is not running, so a lost server is worth more retries.
  bool connect_starts_server = false;
  http::ClientOptions client;
  std::optional<Duration> request_timeout;  ///< If it is not set, each service has its own.
  Duration log_lag = default_log_lag;       ///< how late a log line may arrive
  Duration retry_lag = default_retry_lag;   ///< how long a retry that is due is awaited
  /// If set, it is told of each request and its outcome, and of nothing secret.
  std::function<void(const std::string&)> trace;
  bool retries = true;
  std::string code_bucket;  ///< If it is empty, the platform's own bucket is used.
  LogChoice log_choice = LogChoice::History;
  /// Returns the vendor's own program, which can read a log that we cannot.
  std::function<std::optional<Path>()> find_vendor_cli = [] { return std::nullopt; };
  Path queue_cache;  ///< the folder for QueueCache, or empty for no cache
  bool ignore_access_type = false;

  // The rest says how the server behaves. The defaults describe the real platform.

  /// A task runs in the image that it names, and must name one.
  bool runs_images = true;
  /// A task can use code that the vendor's tools uploaded.
  bool accepts_vendor_code = true;
  /// A task runs in the same place whatever queue it names, even one that does not exist.
  bool queues_are_labels = false;
  /// Nobody else uses the server, so every task is the caller's, and is private.
  bool has_one_user = false;
};

/// Makes no request, and does not call `connect`.
std::unique_ptr<Backend> make_backend(Settings settings);

}  // namespace ml_task::volc
