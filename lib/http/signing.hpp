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

std::optional<Authorization> parse_authorization(std::string_view header);
/// The time in a request's date header.
std::optional<Time> signing_time(const Request& request);
/// The signature that `request` should have, over the named headers.
std::string compute_signature(const Request& request, const Strings& signed_headers,
                              const std::string& secret, const Scope& scope);

}  // namespace ml_task::http
