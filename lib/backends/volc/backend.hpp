#pragma once

#include <functional>
#include <memory>
#include <string>

#include "backend/backend.hpp"
#include "http/client.hpp"
#include "util/access_keys.hpp"

namespace ml_task::volc {

/// Whom to talk to, and as whom.
struct Connection {
  http::Endpoint api;
  http::Endpoint identity_service;
  http::Endpoint log_service;
  http::Endpoint object_service;
  bool has_bucket_in_path = false;  ///< else it is the start of the host name
  std::string region;
  AccessKeys keys;
  std::string log_topic;
  http::Fields extra_headers;
};

/// The vendor's hosts for the region or, if `endpoint` is not empty, that one URL for everything.
/// Throws Error if that is malformed.
Connection connection_to(const std::string& endpoint, const std::string& region, AccessKeys keys);

inline constexpr std::chrono::seconds default_log_lag{10};
inline constexpr std::chrono::seconds default_retry_lag{120};

struct Settings {
  /// Called before the first request, and again after one that got no reply or whose keys were
  /// refused.
  std::function<Connection()> connect;
  bool starts_server = false;  ///< `connect` does, if it is not running
  http::ClientOptions client;
  std::optional<Duration> request_timeout;  ///< if not set, each service has its own
  Duration log_lag = default_log_lag;       ///< how late a log line may arrive
  Duration retry_lag = default_retry_lag;   ///< how long a retry that is due is awaited
  /// If set, it is told of each request and its outcome, and of nothing secret.
  std::function<void(const std::string&)> trace;
  bool retries = true;
  std::string code_bucket;
  Path queue_cache;  ///< a folder; empty for none
  bool ignore_access_type = false;
  /// The server is the built-in one, and runs tasks on this machine whatever queue they name.
  bool rehearsal = false;
};

/// Volcengine ML Platform, through its API of 2024-07-01.
std::unique_ptr<Backend> make_backend(Settings settings);

}  // namespace ml_task::volc
