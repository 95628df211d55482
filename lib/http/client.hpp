#pragma once

#include <functional>
#include <memory>
#include <string>

#include "http/limiter.hpp"
#include "http/message.hpp"
#include "util/environment.hpp"
#include "util/time.hpp"

namespace ml_task::http {

struct ClientOptions {
  std::size_t max_parallel = 32;
  Variables environment;  ///< says which proxy to use, and which certificates to trust
};

/// Sends requests, several at once, over connections that it keeps open. It always verifies TLS,
/// follows no redirect and retries nothing. For one thread.
class Client {
 public:
  /// Called as the request is about to be sent, so that its signature is fresh.
  using Builder = std::function<Request()>;
  /// May queue further requests.
  using Handler = std::function<void(Response)>;

  explicit Client(ClientOptions options);
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;
  ~Client();

  void queue(Builder build, Handler handler);
  /// Runs until every queued request's handler has been called. If a handler throws, the rest are
  /// dropped. After a signal it sends nothing more, waits two seconds at most for each
  /// `at_most_once` request that has gone out, and throws Interrupted.
  void run();

  /// Every request waits for this. Only the caller can tell which replies mean throttling.
  Limiter& limiter();

 private:
  class Engine;
  std::unique_ptr<Engine> engine_;
};

/// Such as "libcurl/7.88.1 OpenSSL/3.0.11".
std::string library_versions();

}  // namespace ml_task::http
