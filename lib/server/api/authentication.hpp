#pragma once

#include <string_view>

#include "http/message.hpp"
#include "util/access_keys.hpp"

namespace ml_task::server {

/// Throws ApiError, with the gateway's own codes, unless the request is freshly signed for
/// `service` with `keys`. It goes by the request's own list of signed headers, as clients differ.
void authenticate(const http::Request& request, const AccessKeys& keys, std::string_view service);

}  // namespace ml_task::server
