#pragma once

#include "util/environment.hpp"
#include "util/files.hpp"

namespace ml_task::http {

/// Where the trusted certificate authorities are. At most one is set, because giving libcurl both
/// turns off its cache of them.
struct TrustStore {
  Path bundle;
  Path directory;
};

/// A static binary has no distribution to tell it, so this tries SSL_CERT_FILE, CURL_CA_BUNDLE,
/// SSL_CERT_DIR, and then the usual places. Both are empty if there is nothing.
TrustStore find_trust_store(const Variables& environment);

}  // namespace ml_task::http
