#pragma once

#include <string_view>

#include "http/message.hpp"
#include "util/access_keys.hpp"

// Verifies a request's signature.

namespace ml_task::server {

/// Throws ApiError, with the real gateway's codes, unless the request was recently signed for
/// `service` with `keys`. Clients sign different headers, so it uses the request's own list of
/// them.
void authenticate(const http::Request& request, const AccessKeys& keys, std::string_view service);

/// Throws ApiError unless the token is the secret key, alone or followed by a dot and more. The
/// token gets a caller the server's keys, so it must be as hard to guess as they are.
void authenticate_oidc_token(std::string_view token, const AccessKeys& keys);

}  // namespace ml_task::server
