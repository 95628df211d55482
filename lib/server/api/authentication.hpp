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

}  // namespace ml_task::server
