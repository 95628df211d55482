#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "http/message.hpp"
#include "util/access_keys.hpp"
#include "util/text.hpp"
#include "util/time.hpp"

// Volcengine's HMAC-SHA256 request signatures, for the client and for the built-in server.

namespace ml_task::http {

struct Scope {
  std::string region;
  std::string service;
};

/// Object storage signs in the same way under other names: the algorithm TOS4-HMAC-SHA256, and
/// x-tos-date and x-tos-security-token. Its caller supplies x-tos-content-sha256.
inline constexpr const char* object_service = "tos";

/// Adds X-Date, X-Content-Sha256, Authorization, Host if it is missing, and X-Security-Token for
/// temporary keys.
void sign(Request& request, const AccessKeys& keys, const Scope& scope, Time time);

/// What an Authorization header claims.
struct Authorization {
  std::string key_id;
  Scope scope;
  Strings signed_headers;
  std::string signature;
};

/// Returns nothing if the header is malformed, or names another algorithm.
std::optional<Authorization> parse_authorization(std::string_view header);
/// Returns the time in the request's date header, or nothing if that is missing or malformed.
std::optional<Time> signing_time(const Request& request);
/// Returns the signature that the request should have, over the named headers.
std::string compute_signature(const Request& request, const Strings& signed_headers,
                              const std::string& secret, const Scope& scope);

}  // namespace ml_task::http
