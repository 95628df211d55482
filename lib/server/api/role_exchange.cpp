// Answers the identity service's two actions that give a role's temporary keys.

#include <algorithm>

#include "server/api/exchange.hpp"
#include "server/api/routes.hpp"
#include "util/random.hpp"

namespace ml_task::server {
namespace {

constexpr const char* oidc_action = "AssumeRoleWithOIDC";

std::string action_in(const http::Request& request) {
  return request.path == "/" ? http::header_value(request.query, "Action") : "";
}

http::Fields form_of(const http::Request& request) {
  const std::string type = http::header_value(request.headers, "Content-Type");
  if (request.method != "POST" || !type.starts_with("application/x-www-form-urlencoded")) {
    return {};
  }
  return http::parse_query(replace_all(request.body, "+", " "));
}

/// The keys that it gives are the server's own, with a session token that names the role as user.
class RoleExchange final : public Exchange {
 public:
  RoleExchange(const http::Request& request, const AccessKeys& keys)
      : request_(request),
        keys_(keys),
        arguments_(action_in(request) == oidc_action ? form_of(request) : request.query) {}

  [[nodiscard]] std::string service() const override { return "sts"; }
  [[nodiscard]] std::string action() const override { return action_in(request_); }

  [[nodiscard]] Json parameters() const override {
    Json shown = Json::object();
    for (const char* const name : {"RoleTrn", "RoleSessionName", "DurationSeconds", "Policy"}) {
      shown[name] = argument(name);
    }
    return shown;
  }

  http::Response perform(Platform& platform, const std::string& /*user*/) override {
    const std::string trn = argument("RoleTrn");
    require_valid(trn.starts_with("trn:iam::") && contains(trn, ":role/") && !trn.ends_with('/'),
                  "RoleTrn");
    require_valid(!argument("RoleSessionName").empty(), "RoleSessionName");
    require_valid(argument("Policy").empty() || parse_json(argument("Policy")), "Policy");
    const Duration longest = std::chrono::hours(12);
    const Duration asked = parse_duration(argument("DurationSeconds")).value_or(Seconds(3600));
    require_valid(asked >= std::chrono::minutes(15) && asked <= longest, "DurationSeconds");

    const Duration lifetime = std::min(asked, platform.scenario.token_lifetime.value_or(longest));
    const Time start = now();
    const Json credentials{
        {"AccessKeyId", keys_.id},
        {"SecretAccessKey", keys_.secret},
        {"SessionToken", trn.substr(trn.rfind('/') + 1) + '/' + random_word(16)},
        {"CurrentTime", format_rfc3339(start)},
        {action() == oidc_action ? "Expiration" : "ExpiredTime", format_rfc3339(start + lifetime)}};
    const Json body{{"ResponseMetadata", {{"RequestId", new_request_id()}, {"Action", action()}}},
                    {"Result", {{"Credentials", credentials}}}};
    return {.status = 200,
            .headers = {{"Content-Type", "application/json"}},
            .body = to_compact_json(body)};
  }

  [[nodiscard]] http::Response failure(const ApiError& error) const override {
    return make_action_exchange(request_)->failure(error);
  }

 private:
  [[nodiscard]] std::string argument(const char* name) const {
    return http::header_value(arguments_, name);
  }

  const http::Request& request_;
  const AccessKeys& keys_;
  http::Fields arguments_;
};

}  // namespace

bool asks_for_role(const http::Request& request) {
  return action_in(request) == oidc_action || action_in(request) == "AssumeRole";
}

std::optional<std::string> oidc_token_of(const http::Request& request) {
  if (action_in(request) != oidc_action) {
    return std::nullopt;
  }
  return http::header_value(form_of(request), "OIDCToken");
}

std::unique_ptr<Exchange> make_role_exchange(const http::Request& request, const AccessKeys& keys) {
  return std::make_unique<RoleExchange>(request, keys);
}

}  // namespace ml_task::server
