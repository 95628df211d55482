#pragma once

#include <memory>
#include <optional>
#include <string>

#include "http/message.hpp"
#include "server/api/api_error.hpp"
#include "util/access_keys.hpp"
#include "util/json_fwd.hpp"

// Hides from the gateway how each service lays out its requests and replies.

namespace ml_task::server {

struct Platform;

/// One request, read and answered in the format of the service that it is for.
class Exchange {
 public:
  virtual ~Exchange() = default;

  /// Returns the service that the request must be signed for.
  [[nodiscard]] virtual std::string service() const = 0;
  [[nodiscard]] virtual std::string action() const = 0;
  /// Returns what the trace shows of the request. The gateway also reads `DryRun` from it.
  [[nodiscard]] virtual Json parameters() const = 0;

  /// Carries out the request. Throws ApiError.
  virtual http::Response perform(Platform& platform, const std::string& user) = 0;
  [[nodiscard]] virtual http::Response failure(const ApiError& error) const = 0;
};

// These keep references to their arguments.

/// Handles a request for the platform, the identity service or the log service.
std::unique_ptr<Exchange> make_action_exchange(const http::Request& request);
/// Handles a request for object storage.
std::unique_ptr<Exchange> make_object_exchange(const http::Request& request);
/// Handles a request that asks_for_role().
std::unique_ptr<Exchange> make_role_exchange(const http::Request& request, const AccessKeys& keys);

bool asks_for_role(const http::Request& request);
/// Returns the token of a request that has one in place of a signature. It may be empty.
std::optional<std::string> oidc_token_of(const http::Request& request);

std::string new_request_id();

}  // namespace ml_task::server
