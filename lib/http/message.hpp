#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "util/time.hpp"

namespace ml_task::http {

/// A header, or a query parameter before escaping.
struct Field {
  std::string name;
  std::string value;
};
using Fields = std::vector<Field>;

/// Ignores the letter case of the name. Empty if absent.
std::string header_value(const Fields& headers, std::string_view name);

/// Escapes every byte except letters, digits and `-_.~`, as signing requires.
std::string percent_encode(std::string_view text);
std::string percent_decode(std::string_view text);
/// Escaped, and sorted by name. Requests are sent in this form, so what is signed is what is sent.
std::string canonical_query(const Fields& query);
/// Escaped, but for the slashes.
std::string canonical_path(std::string_view path);

/// Where a service is.
struct Endpoint {
  bool secure = true;
  std::string authority;  ///< host, with the port if one is given
  std::string base_path;  ///< empty, or starts with a slash and ends without one

  /// A URL without a scheme is HTTPS. Throws Error if it is malformed, or is plain HTTP to another
  /// machine, which would expose the private values in a task.
  static Endpoint parse(std::string_view url);

  [[nodiscard]] bool is_loopback() const;
  [[nodiscard]] std::string url() const;
};

struct Request {
  Endpoint endpoint;
  std::string method = "POST";
  std::string path = "/";  ///< not escaped; includes the endpoint's base path
  Fields query;
  Fields headers;
  std::string body;
  /// For a request that must not arrive twice. It gets a connection of its own, because libcurl
  /// silently sends again when a reused one dies, and an interrupt waits for its reply.
  bool at_most_once = false;
  std::string_view borrowed_body;  ///< in place of `body`; it must outlive the request
  Duration timeout{30'000};        ///< for the whole request
  bool is_bulk = false;            ///< it times out only when nothing moves

  [[nodiscard]] std::string_view content() const {
    return borrowed_body.empty() ? body : borrowed_body;
  }
};

/// Why a request got no complete reply.
struct TransportFailure {
  std::string cause;
  std::string hint;
  bool maybe_sent = false;  ///< false only if the server cannot have seen the request
  bool transient = true;    ///< whether trying again could help
};

struct Response {
  std::optional<TransportFailure> failure;
  int status = 0;
  Fields headers;
  std::string body;
};

}  // namespace ml_task::http
