#include "server/api/authentication.hpp"

#include <algorithm>

#include "http/signing.hpp"
#include "server/api/api_error.hpp"
#include "util/digest.hpp"

namespace ml_task::server {

void authenticate(const http::Request& request, const AccessKeys& keys, std::string_view service) {
  constexpr std::chrono::seconds validity{900};
  const std::string header = http::header_value(request.headers, "Authorization");
  if (header.empty()) {
    throw ApiError(401, "MissingAuthenticationToken", "The request is not signed.");
  }
  const std::optional<http::Authorization> claim = http::parse_authorization(header);
  if (!claim) {
    throw ApiError(400, "InvalidAuthorization", "The Authorization header is malformed.");
  }
  const std::optional<Time> time = http::signing_time(request);
  if (!time || std::chrono::abs(now() - *time) > validity) {
    throw ApiError(400, "InvalidTimestamp",
                   "X-Date is missing, or more than 15 minutes from the server's time.");
  }
  if (claim->key_id != keys.id) {
    throw ApiError(401, "InvalidAccessKey", "The access key is not this server's.");
  }
  const std::string expected =
      http::compute_signature(request, claim->signed_headers, keys.secret, claim->scope);
  if (!secrets_equal(claim->signature, expected)) {
    throw ApiError(401, "SignatureDoesNotMatch",
                   "The signature is not the one that the secret key gives.");
  }
  if (claim->scope.service != service) {
    throw ApiError(404, "ServiceNotFound", "The request is signed for another service.");
  }
}

void authenticate_oidc_token(std::string_view token, const AccessKeys& keys) {
  if (!secrets_equal(token.substr(0, token.find('.')), keys.secret)) {
    throw ApiError(400, "InvalidOIDCToken", "The OIDC token is not one that this server trusts.");
  }
}

}  // namespace ml_task::server
