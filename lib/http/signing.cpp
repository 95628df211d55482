#include "http/signing.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "util/digest.hpp"

namespace ml_task::http {
namespace {

constexpr std::string_view default_algorithm = "HMAC-SHA256";
constexpr std::string_view object_algorithm = "TOS4-HMAC-SHA256";

bool is_for_objects(const Scope& scope) {
  return scope.service == object_service;
}

std::string_view algorithm_of(const Scope& scope) {
  return is_for_objects(scope) ? object_algorithm : default_algorithm;
}

std::string date_of(const Request& request) {
  const std::string date = header_value(request.headers, "x-tos-date");
  return date.empty() ? header_value(request.headers, "X-Date") : date;
}

/// As in the vendor's SDKs, the `X-` must be a capital: `x-tls-apiversion` goes unsigned.
bool is_signed(const std::string& header) {
  const std::string name = to_lower(header);
  return header.starts_with("X-") || name.starts_with("x-tos-") || name == "host" ||
         name == "content-type" || name == "content-md5";
}

std::string canonical_header(const Request& request, const std::string& name) {
  std::string value(trim(header_value(request.headers, name)));
  if (name == "host" && (value.ends_with(":80") || value.ends_with(":443"))) {
    value.erase(value.rfind(':'));
  }
  return fmt::format("{}:{}\n", name, value);
}

std::string scope_text(const Request& request, const Scope& scope) {
  return fmt::format("{}/{}/{}/request", date_of(request).substr(0, 8), scope.region,
                     scope.service);
}

/// Adds the headers that the signature needs and covers.
void add_signing_headers(Request& request, const AccessKeys& keys, const Scope& scope, Time time) {
  if (header_value(request.headers, "Host").empty()) {
    request.headers.push_back({"Host", request.endpoint.authority});
  }
  const std::string date = format_utc(time, "%Y%m%dT%H%M%SZ");
  if (is_for_objects(scope)) {
    request.headers.push_back({"x-tos-date", date});
  } else {
    request.headers.push_back({"X-Date", date});
    request.headers.push_back({"X-Content-Sha256", sha256_hex(request.content())});
  }
  if (!keys.session_token.empty()) {
    const char* const name = is_for_objects(scope) ? "x-tos-security-token" : "X-Security-Token";
    request.headers.push_back({name, keys.session_token});
  }
}

/// Returns the names in lower case, and sorted.
Strings signed_header_names(const Request& request) {
  Strings names;
  for (const Field& header : request.headers) {
    if (is_signed(header.name)) {
      names.push_back(to_lower(header.name));
    }
  }
  std::ranges::sort(names);
  return names;
}

std::string body_hash(const Request& request, const Scope& scope) {
  if (!is_for_objects(scope)) {
    return sha256_hex(request.content());
  }
  const std::string stated_hash = header_value(request.headers, "x-tos-content-sha256");
  return stated_hash.empty() ? "UNSIGNED-PAYLOAD" : stated_hash;
}

std::string canonical_request(const Request& request, const Strings& signed_headers,
                              const Scope& scope) {
  std::string headers;
  for (const std::string& name : signed_headers) {
    headers += canonical_header(request, name);
  }
  return join({request.method, canonical_path(request.path), canonical_query(request.query),
               headers, join(signed_headers, ";"), body_hash(request, scope)},
              "\n");
}

/// Derives the key for one day, region and service from the secret.
std::string signing_key(const std::string& secret, const std::string& scope_line) {
  std::string key = secret;
  for (const std::string& part : split(scope_line, '/')) {
    key = hmac_sha256(key, part);
  }
  return key;
}

}  // namespace

void sign(Request& request, const AccessKeys& keys, const Scope& scope, Time time) {
  add_signing_headers(request, keys, scope, time);
  const Strings names = signed_header_names(request);
  const std::string signature = compute_signature(request, names, keys.secret, scope);
  const std::string authorization =
      fmt::format("{} Credential={}/{}, SignedHeaders={}, Signature={}", algorithm_of(scope),
                  keys.id, scope_text(request, scope), join(names, ";"), signature);
  request.headers.push_back({"Authorization", authorization});
}

std::optional<Authorization> parse_authorization(std::string_view header) {
  const std::string_view algorithm = header.substr(0, header.find(' '));
  if (algorithm != default_algorithm && algorithm != object_algorithm) {
    return std::nullopt;
  }
  Fields parts;
  for (const std::string& part : split(header.substr(algorithm.size()), ',')) {
    const std::size_t equals = part.find('=');
    parts.push_back({std::string(trim(part.substr(0, equals))), part.substr(equals + 1)});
  }
  // The credential is KEY/DATE/REGION/SERVICE/request.
  const Strings credential = split(header_value(parts, "Credential"), '/');
  if (credential.size() != 5 || header_value(parts, "SignedHeaders").empty()) {
    return std::nullopt;
  }
  return Authorization{.key_id = credential[0],
                       .scope = {.region = credential[2], .service = credential[3]},
                       .signed_headers = split(header_value(parts, "SignedHeaders"), ';'),
                       .signature = header_value(parts, "Signature")};
}

std::optional<Time> signing_time(const Request& request) {
  std::string date = date_of(request);
  if (date.size() != std::string_view("20250102T030405Z").size()) {
    return std::nullopt;
  }
  // With its separators put back, it is 2025-01-02T03:04:05Z.
  return parse_rfc3339(date.insert(13, ":").insert(11, ":").insert(6, "-").insert(4, "-"));
}

std::string compute_signature(const Request& request, const Strings& signed_headers,
                              const std::string& secret, const Scope& scope) {
  const std::string scope_line = scope_text(request, scope);
  const std::string request_hash = sha256_hex(canonical_request(request, signed_headers, scope));
  const std::string string_to_sign = fmt::format("{}\n{}\n{}\n{}", algorithm_of(scope),
                                                 date_of(request), scope_line, request_hash);
  return to_hex(hmac_sha256(signing_key(secret, scope_line), string_to_sign));
}

}  // namespace ml_task::http
