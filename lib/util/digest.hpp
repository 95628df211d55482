#pragma once

#include <string>
#include <string_view>

namespace ml_task {

/// Call before anything uses OpenSSL, libcurl included. It keeps out the host's openssl.cnf, which
/// may name providers that a static binary cannot load.
void initialise_openssl();

std::string to_hex(std::string_view bytes);
std::string sha256_hex(std::string_view data);
std::string md5_hex(std::string_view data);
/// Returns raw bytes.
std::string hmac_sha256(std::string_view key, std::string_view data);
/// Takes the same time wherever the two differ.
bool secrets_equal(std::string_view left, std::string_view right);

}  // namespace ml_task
