#include "http/signing.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "util/digest.hpp"

namespace ml_task::http {
namespace {

constexpr std::string_view algorithm = "HMAC-SHA256";

/// As in the vendor's SDKs, the `X-` must be a capital: `x-tls-apiversion` goes unsigned.
bool is_signed(const std::string& header) {
  const std::string name = to_lower(header);
  return header.starts_with("X-") || name == "host" || name == "content-type" ||
         name == "content-md5";
}

std::string canonical_header(const Request& request, const std::string& name) {
  std::string value(trim(header_value(request.headers, name)));
  if (name == "host" && (value.ends_with(":80") || value.ends_with(":443"))) {
    value.erase(value.rfind(':'));
  }
  return fmt::format("{}:{}\n", name, value);
}

std::string scope_text(const Request& request, const Scope& scope) {
  return fmt::format("{}/{}/{}/request", header_value(request.headers, "X-Date").substr(0, 8),
                     scope.region, scope.service);
}

}  // namespace

void sign(Request& request, const AccessKeys& keys, const Scope& scope, Time time) {
  if (header_value(request.headers, "Host").empty()) {
    request.headers.push_back({"Host", request.endpoint.authority});
  }
  request.headers.push_back({"X-Date", format_utc(time, "%Y%m%dT%H%M%SZ")});
  request.headers.push_back({"X-Content-Sha256", sha256_hex(request.body)});
  if (!keys.session_token.empty()) {
    request.headers.push_back({"X-Security-Token", keys.session_token});
  }
  Strings names;
  for (const Field& header : request.headers) {
    if (is_signed(header.name)) {
      names.push_back(to_lower(header.name));
    }
  }
  std::ranges::sort(names);
  request.headers.push_back(
      {"Authorization",
       fmt::format("{} Credential={}/{}, SignedHeaders={}, Signature={}", algorithm, keys.id,
                   scope_text(request, scope), join(names, ";"),
                   compute_signature(request, names, keys.secret, scope))});
}

std::optional<Authorization> parse_authorization(std::string_view header) {
  if (!header.starts_with(algorithm)) {
    return std::nullopt;
  }
  Fields parts;
  for (const std::string& part : split(header.substr(algorithm.size()), ',')) {
    const std::size_t equals = part.find('=');
    parts.push_back({std::string(trim(part.substr(0, equals))), part.substr(equals + 1)});
  }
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
  std::string date = header_value(request.headers, "X-Date");
  if (date.size() != std::string_view("20250102T030405Z").size()) {
    return std::nullopt;
  }
  return parse_rfc3339(date.insert(13, ":").insert(11, ":").insert(6, "-").insert(4, "-"));
}

std::string compute_signature(const Request& request, const Strings& signed_headers,
                              const std::string& secret, const Scope& scope) {
  std::string headers;
  for (const std::string& name : signed_headers) {
    headers += canonical_header(request, name);
  }
  const std::string canonical =
      join({request.method, canonical_path(request.path), canonical_query(request.query), headers,
            join(signed_headers, ";"), sha256_hex(request.body)},
           "\n");
  const std::string scope_line = scope_text(request, scope);
  std::string key = secret;
  for (const std::string& part : split(scope_line, '/')) {
    key = hmac_sha256(key, part);
  }
  return to_hex(hmac_sha256(
      key, fmt::format("{}\n{}\n{}\n{}", algorithm, header_value(request.headers, "X-Date"),
                       scope_line, sha256_hex(canonical))));
}

}  // namespace ml_task::http
