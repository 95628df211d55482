#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

struct evp_md_ctx_st;

namespace ml_task {

/// Call before anything uses OpenSSL, libcurl included. It keeps out the host's openssl.cnf, which
/// may name providers that a static binary cannot load.
void initialise_openssl();

std::string to_hex(std::string_view bytes);
std::string to_base64(std::string_view bytes);
std::string sha256_hex(std::string_view data);
/// CRC-64/XZ, which object storage reports. `so_far` is that of the bytes before.
std::uint64_t crc64(std::string_view data, std::uint64_t so_far = 0);
std::string md5_hex(std::string_view data);
/// Returns raw bytes.
std::string hmac_sha256(std::string_view key, std::string_view data);
/// Takes the same time wherever the two differ.
bool secrets_equal(std::string_view left, std::string_view right);

/// sha256_hex() of what comes a piece at a time.
class Sha256 {
 public:
  Sha256();

  void add(std::string_view data);
  std::string finish_hex();

 private:
  std::unique_ptr<evp_md_ctx_st, void (*)(evp_md_ctx_st*)> context_;
};

}  // namespace ml_task
