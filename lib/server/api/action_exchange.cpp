#include "server/api/exchange.hpp"
#include "server/api/routes.hpp"
#include "server/state_directory.hpp"
#include "util/random.hpp"

namespace ml_task::server {
namespace {

/// The log service has its action in the path, and no envelope.
class ActionExchange final : public Exchange {
 public:
  explicit ActionExchange(const http::Request& request)
      : request_(request), is_for_logs_(request.path != "/") {
    if (request.method == "POST" && !request.body.empty()) {
      body_ = parse_json(request.body).value_or(Json());
    }
  }

  [[nodiscard]] std::string service() const override {
    if (is_for_logs_) {
      return "TLS";
    }
    return identity_actions().contains(action()) ? "sts" : "ml_platform";
  }

  [[nodiscard]] std::string action() const override {
    return is_for_logs_ ? std::string(request_.path).erase(0, 1)
                        : http::header_value(request_.query, "Action");
  }

  [[nodiscard]] Json parameters() const override { return body_; }

  http::Response perform(Platform& platform, const std::string& user) override {
    const Action act = find_action();
    if (request_.method != "POST" && (request_.method != "GET" || service() == "ml_platform")) {
      throw ApiError(405, "MethodNotAllowed", "This action takes POST.");
    }
    if (!body_.is_object()) {
      throw invalid_parameter("The body must be a JSON object.");
    }
    Json result = act(platform, {JsonView(body_), request_.headers, user});
    return is_for_logs_
               ? response(200, result)
               : response(200, {{"ResponseMetadata", metadata()}, {"Result", std::move(result)}});
  }

  [[nodiscard]] http::Response failure(const ApiError& error) const override {
    if (is_for_logs_) {
      return response(error.status, {{"ErrorCode", error.code}, {"ErrorMessage", error.what()}});
    }
    Json body{{"ResponseMetadata", metadata()}};
    body["ResponseMetadata"]["Error"] = {{"Code", error.code}, {"Message", error.what()}};
    return response(error.status, body);
  }

 private:
  [[nodiscard]] std::string version() const {
    return is_for_logs_ ? "logs" : http::header_value(request_.query, "Version");
  }

  [[nodiscard]] Action find_action() const {
    for (const auto& [known_version, actions] :
         {std::pair("2024-07-01", &job_actions()), std::pair("2024-07-01", &queue_actions()),
          std::pair("2024-07-01", &workload_actions()), std::pair("2021-10-01", &older_actions()),
          std::pair("2018-01-01", &identity_actions()), std::pair("logs", &log_actions())}) {
      if (version() == known_version && actions->contains(action())) {
        return actions->at(action());
      }
    }
    throw ApiError(
        404, "InvalidActionOrVersion",
        "The built-in server does not have the action " + action() + " in that version.");
  }

  [[nodiscard]] Json metadata() const {
    return {{"RequestId", id_},
            {"Action", action()},
            {"Version", version()},
            {"Service", service()},
            {"Region", server_region}};
  }

  [[nodiscard]] http::Response response(int status, const Json& body) const {
    return {.status = status,
            .headers = {{"Content-Type", "application/json"},
                        {is_for_logs_ ? "x-tls-requestid" : "X-Request-Id", id_}},
            .body = to_compact_json(body)};
  }

  const http::Request& request_;
  bool is_for_logs_;
  Json body_ = Json::object();
  std::string id_ = new_request_id();
};

}  // namespace

std::unique_ptr<Exchange> make_action_exchange(const http::Request& request) {
  return std::make_unique<ActionExchange>(request);
}

std::string new_request_id() {
  return format_utc(now(), "%Y%m%d%H%M%S") + to_upper(random_word(12));
}

}  // namespace ml_task::server
