#pragma once

#include <atomic>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "tests/support/user.hpp"
#include "util/loopback.hpp"

struct ssl_ctx_st;

namespace ml_task::test {

/// A loopback HTTP or HTTPS server whose replies a test writes itself, for what the built-in server
/// would never say. It points the user's environment at itself, with made-up keys.
class ScriptedServer {
 public:
  /// From a whole request to the reply's bytes. An empty reply closes the connection.
  using Script = std::function<std::string(const std::string& request)>;

  /// `identity` is a PEM file with a certificate and its key.
  ScriptedServer(User& user, Script script, const std::optional<Path>& identity = std::nullopt);
  ScriptedServer(const ScriptedServer&) = delete;
  ScriptedServer& operator=(const ScriptedServer&) = delete;
  ~ScriptedServer();

  [[nodiscard]] int connections() const { return connections_; }
  /// Those that hold the text.
  [[nodiscard]] Strings requests(const std::string& part = "") const;

 private:
  void accept_connections();
  void converse(int socket);

  Script script_;
  std::unique_ptr<ssl_ctx_st, void (*)(ssl_ctx_st*)> tls_;
  Listener listener_ = listen_on_loopback(0);
  std::atomic<bool> is_ending_ = false;
  std::atomic<int> connections_ = 0;
  mutable std::mutex mutex_;
  Strings requests_;
  std::thread acceptor_;
};

std::string http_reply(int status, const std::string& body, const std::string& headers = "");
/// In the platform's envelope.
std::string result_reply(const Json& result);
std::string error_reply(int status, const std::string& code, const std::string& message);

}  // namespace ml_task::test
