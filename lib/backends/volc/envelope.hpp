#pragma once

#include "backends/volc/api.hpp"

// How each service wants a call put, and how it wraps results and errors.

namespace ml_task::volc {

/// Signed as of now. It may refer to the call's bytes.
http::Request make_request(const Call& call, const Connection& connection);
Reply open_reply(const Call& call, http::Response& response);

}  // namespace ml_task::volc
