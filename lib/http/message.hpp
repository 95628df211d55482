#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "util/time.hpp"

// HTTP requests and responses as plain values, and the escaping of their URLs.

namespace ml_task::http {

/// A header, or a query parameter before escaping.
struct Field {
  std::string name;
  std::string value;
};
using Fields = std::vector<Field>;

/// Returns the header's value, or "" if there is none. The letter case of the name is ignored.
std::string header_value(const Fields& headers, std::string_view name);

/// Escapes every byte except letters, digits and `-_.~`, as signing requires.
std::string percent_encode(std::string_view text);
/// Undoes percent_encode(). A `%` that starts no escape stays as it is.
std::string percent_decode(std::string_view text);
/// Reads `a=1&b=2`, and undoes the escaping. A name without `=` has an empty value.
Fields parse_query(std::string_view query);
/// Returns the query escaped and sorted by name. Requests are sent in this form, so what is signed
/// is what is sent.
std::string canonical_query(const Fields& query);
/// Returns the path with everything but its slashes escaped.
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
  /// Set this for a request that must not arrive twice. It gets a new connection, because libcurl
  /// silently sends again when a reused one dies. After a signal, its reply is still awaited.
  bool at_most_once = false;
  std::string_view borrowed_body;  ///< If set, it replaces `body`. It must outlive the request.
  Duration timeout{30'000};
  bool is_bulk = false;  ///< If true, `timeout` limits only a silence, and not the whole request.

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
  std::optional<TransportFailure> failure;  ///< If it is set, the other members are empty.
  int status = 0;
  Fields headers;
  std::string body;
};

}  // namespace ml_task::http
