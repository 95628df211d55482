#pragma once

#include "util/environment.hpp"
#include "util/files.hpp"

// Finds the certificate authorities to trust. A static binary has no distribution to tell it.

namespace ml_task::http {

/// Where the trusted certificate authorities are. At most one is set, because giving libcurl both
/// turns off its cache of them.
struct TrustStore {
  Path bundle;
  Path directory;

  /// Returns whichever is set.
  [[nodiscard]] const Path& path() const { return bundle.empty() ? directory : bundle; }
};

/// Tries SSL_CERT_FILE, CURL_CA_BUNDLE, SSL_CERT_DIR, and then the usual places. Returns an empty
/// store if it finds nothing.
TrustStore find_trust_store(const Variables& environment);

}  // namespace ml_task::http
