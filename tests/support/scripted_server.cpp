#include "tests/support/scripted_server.hpp"

#include <fmt/core.h>
#include <openssl/ssl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>

namespace ml_task::test {
namespace {

bool is_whole_request(const std::string& bytes) {
  const std::size_t head_end = bytes.find("\r\n\r\n");
  const std::string head = to_lower(bytes.substr(0, head_end));
  const std::string_view header = "content-length: ";
  const std::size_t at = head.find(header);
  const std::size_t length =
      at == std::string::npos ? 0 : std::stoul(head.substr(at + header.size()));
  return head_end != std::string::npos && bytes.size() >= head_end + 4 + length;
}

}  // namespace

ScriptedServer::ScriptedServer(User& user, Script script, const std::optional<Path>& identity)
    : script_(std::move(script)),
      tls_(identity ? SSL_CTX_new(TLS_server_method()) : nullptr, SSL_CTX_free) {
  if (identity) {
    REQUIRE(SSL_CTX_use_certificate_file(tls_.get(), identity->c_str(), SSL_FILETYPE_PEM) == 1);
    REQUIRE(SSL_CTX_use_PrivateKey_file(tls_.get(), identity->c_str(), SSL_FILETYPE_PEM) == 1);
  }
  user.environment["ML_TASK_ENDPOINT"] =
      fmt::format("{}://127.0.0.1:{}", identity ? "https" : "http", listener_.port);
  user.environment["VOLC_ACCESSKEY"] = "AKMADEUP";
  user.environment["VOLC_SECRETKEY"] = "made-up-secret";
  acceptor_ = std::thread([this] { accept_connections(); });
}

ScriptedServer::~ScriptedServer() {
  is_ending_ = true;
  acceptor_.join();
}

Strings ScriptedServer::requests(const std::string& part) const {
  const std::lock_guard lock(mutex_);
  Strings matching;
  std::ranges::copy_if(requests_, std::back_inserter(matching),
                       [&](const std::string& request) { return contains(request, part); });
  return matching;
}

void ScriptedServer::accept_connections() {
  std::list<std::jthread> conversations;
  while (!is_ending_) {
    pollfd waiting{.fd = listener_.socket.get(), .events = POLLIN};
    if (poll(&waiting, 1, 20) > 0) {
      ++connections_;
      conversations.emplace_back(
          [this, socket = Descriptor(accept4(waiting.fd, nullptr, nullptr, SOCK_CLOEXEC))] {
            converse(socket.get());
            shutdown(socket.get(), SHUT_RDWR);
          });
    }
  }
}

void ScriptedServer::converse(int socket) {
  const std::unique_ptr<SSL, void (*)(SSL*)> tls(tls_ ? SSL_new(tls_.get()) : nullptr, SSL_free);
  if (tls && (SSL_set_fd(tls.get(), socket) != 1 || SSL_accept(tls.get()) != 1)) {
    return;
  }
  std::array<char, 16384> block{};
  for (std::string request;;) {
    const ssize_t size = tls ? SSL_read(tls.get(), block.data(), block.size())
                             : read(socket, block.data(), block.size());
    if (size <= 0) {
      return;
    }
    request.append(block.data(), size);
    if (!is_whole_request(request)) {
      continue;
    }
    const std::lock_guard lock(mutex_);
    const std::string reply = script_(requests_.emplace_back(std::exchange(request, "")));
    if (reply.empty() || (tls ? SSL_write(tls.get(), reply.data(), static_cast<int>(reply.size()))
                              : write(socket, reply.data(), reply.size())) <= 0) {
      return;
    }
  }
}

std::string http_reply(int status, const std::string& body, const std::string& headers) {
  return fmt::format("HTTP/1.1 {} Scripted\r\n{}Content-Length: {}\r\n\r\n{}", status, headers,
                     body.size(), body);
}

std::string result_reply(const Json& result) {
  return http_reply(200, to_compact_json({{"ResponseMetadata", {{"RequestId", "request-7"}}},
                                          {"Result", result}}));
}

std::string error_reply(int status, const std::string& code, const std::string& message) {
  return http_reply(status,
                    to_compact_json({{"ResponseMetadata",
                                      {{"RequestId", "request-7"},
                                       {"Error", {{"Code", code}, {"Message", message}}}}}}));
}

}  // namespace ml_task::test
