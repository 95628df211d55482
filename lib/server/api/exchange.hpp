#pragma once

#include <memory>
#include <string>

#include "http/message.hpp"
#include "server/api/api_error.hpp"
#include "util/json_fwd.hpp"

namespace ml_task::server {

struct Platform;

/// One request, in the terms of the service that it is for.
class Exchange {
 public:
  virtual ~Exchange() = default;

  /// The name that it must be signed for.
  [[nodiscard]] virtual std::string service() const = 0;
  [[nodiscard]] virtual std::string action() const = 0;
  /// For the trace, and to tell a dry run.
  [[nodiscard]] virtual Json parameters() const = 0;

  /// Throws ApiError.
  virtual http::Response perform(Platform& platform, const std::string& user) = 0;
  [[nodiscard]] virtual http::Response failure(const ApiError& error) const = 0;
};

// Both keep a reference to the request.

/// For the platform, the identity service or the log service.
std::unique_ptr<Exchange> make_action_exchange(const http::Request& request);
std::unique_ptr<Exchange> make_object_exchange(const http::Request& request);

std::string new_request_id();

}  // namespace ml_task::server
