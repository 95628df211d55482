#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

// Computes hashes and checksums, and encodes bytes as text.

struct evp_md_ctx_st;

namespace ml_task {

/// Call this before anything uses OpenSSL, libcurl included. It stops OpenSSL from reading the
/// host's openssl.cnf, which may name providers that a static binary cannot load.
void initialise_openssl();

std::string to_hex(std::string_view bytes);
std::string to_base64(std::string_view bytes);
std::string sha256_hex(std::string_view data);
/// Returns the CRC-64/XZ, which object storage reports. `so_far` is the CRC of the earlier bytes.
std::uint64_t crc64(std::string_view data, std::uint64_t so_far = 0);
std::string md5_hex(std::string_view data);
std::string sha1_hex(std::string_view data);
/// Returns raw bytes.
std::string hmac_sha256(std::string_view key, std::string_view data);
/// Compares in constant time.
bool secrets_equal(std::string_view left, std::string_view right);

/// Computes sha256_hex() of data that arrives in pieces.
class Sha256 {
 public:
  Sha256();

  void add(std::string_view data);
  std::string finish_hex();

 private:
  std::unique_ptr<evp_md_ctx_st, void (*)(evp_md_ctx_st*)> context_;
};

}  // namespace ml_task
