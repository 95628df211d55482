#pragma once

#include <functional>
#include <memory>
#include <string>

#include "http/limiter.hpp"
#include "http/message.hpp"
#include "util/environment.hpp"
#include "util/time.hpp"

// The HTTP client through which every request of the program goes.

namespace ml_task::http {

struct ClientOptions {
  std::size_t max_parallel = 32;
  Variables environment;  ///< It says which proxy to use, and which certificates to trust.
};

/// Sends requests, several at once, over connections that it keeps open. It always verifies TLS,
/// follows no redirect and retries nothing. Only one thread at a time may use it.
class Client {
 public:
  /// Makes the request. It is called just before the send, so that the signature is fresh.
  using Builder = std::function<Request()>;
  /// Takes the response or the failure. It may queue further requests.
  using Handler = std::function<void(Response)>;

  explicit Client(ClientOptions options);
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;
  ~Client();

  /// Adds a request to the queue. Nothing is sent until run() is called.
  void queue(Builder build, Handler handler);
  /// Runs until every queued request's handler has been called. If a handler throws, the rest are
  /// dropped. After a signal it sends nothing more, waits two seconds at most for each
  /// `at_most_once` request that has gone out, and throws Interrupted.
  void run();

  /// Returns the rate limiter that every request waits for. The caller must tell it of each reply,
  /// because only the caller knows which replies mean throttling.
  Limiter& limiter();

 private:
  class Engine;
  std::unique_ptr<Engine> engine_;
};

/// Returns a text such as "libcurl/7.88.1 OpenSSL/3.0.11".
std::string library_versions();

}  // namespace ml_task::http
