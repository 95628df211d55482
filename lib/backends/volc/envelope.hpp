#pragma once

#include "backends/volc/api.hpp"

// Turns a Call into an HTTP request, and an HTTP response into a Reply. Each service addresses its
// actions, and wraps its results and errors, in its own way.

namespace ml_task::volc {

/// Returns the request, signed with the present time. It may point into the call's `object.bytes`.
http::Request make_request(const Call& call, const Connection& connection);
/// Returns the result or the failure that the response holds. It may move the response's body.
Reply open_reply(const Call& call, http::Response& response);

}  // namespace ml_task::volc
