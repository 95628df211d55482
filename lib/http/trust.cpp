#include "http/trust.hpp"

#include <algorithm>

namespace ml_task::http {
namespace {

/// Returns whether the folder has certificates under names such as `5ad8a5d6.0`. OpenSSL then loads
/// only the one that it needs, which is several times faster than reading a bundle.
bool has_hashed_names(const Path& directory) {
  std::error_code ignored;
  return std::ranges::any_of(std::filesystem::directory_iterator(directory, ignored),
                             [](const auto& entry) { return entry.path().extension() == ".0"; });
}

}  // namespace

TrustStore find_trust_store(const Variables& environment) {
  for (const char* name : {"SSL_CERT_FILE", "CURL_CA_BUNDLE"}) {
    if (const std::optional<std::string> bundle = find_variable(environment, name)) {
      return {.bundle = *bundle};
    }
  }
  if (const std::optional<std::string> directory = find_variable(environment, "SSL_CERT_DIR")) {
    return {.directory = *directory};
  }
  if (const Path directory = "/etc/ssl/certs"; has_hashed_names(directory)) {
    return {.directory = directory};
  }
  for (const char* bundle :
       {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
        "/etc/ssl/ca-bundle.pem", "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",
        "/etc/ssl/cert.pem"}) {
    if (path_exists(bundle)) {
      return {.bundle = bundle};
    }
  }
  return {};
}

}  // namespace ml_task::http
