#include "mock/gateway.hpp"

#include <fcntl.h>

#include "mock/api_error.hpp"
#include "mock/authentication.hpp"
#include "mock/routes.hpp"
#include "mock/state_directory.hpp"
#include "util/random.hpp"

namespace ml_task::mock {
namespace {

constexpr const char* api_version = "2024-07-01";

/// One request, and how its service wraps results and errors.
class Exchange {
 public:
  explicit Exchange(const http::Request& request)
      : request_(request),
        is_for_logs_(request.path != "/"),
        action_(is_for_logs_ ? request.path.substr(1)
                             : http::header_value(request.query, "Action")) {}

  [[nodiscard]] const std::string& action() const { return action_; }
  [[nodiscard]] const char* service() const { return is_for_logs_ ? "TLS" : "ml_platform"; }

  [[nodiscard]] Action find_action() const {
    if (is_for_logs_ && action_ == "SearchLogs") {
      return search_logs;
    }
    for (const Actions* const actions : {&job_actions(), &queue_actions()}) {
      if (!is_for_logs_ && actions->contains(action_) && version() == api_version) {
        return actions->at(action_);
      }
    }
    throw ApiError(404, "InvalidActionOrVersion",
                   "The built-in server does not have the action " + action_ + " in that version.");
  }

  [[nodiscard]] http::Response success(Json result) const {
    return response(
        200, is_for_logs_ ? std::move(result)
                          : Json{{"ResponseMetadata", metadata()}, {"Result", std::move(result)}});
  }

  [[nodiscard]] http::Response failure(const ApiError& error) const {
    if (is_for_logs_) {
      return response(error.status, {{"ErrorCode", error.code}, {"ErrorMessage", error.what()}});
    }
    Json body{{"ResponseMetadata", metadata()}};
    body["ResponseMetadata"]["Error"] = {{"Code", error.code}, {"Message", error.what()}};
    return response(error.status, body);
  }

 private:
  [[nodiscard]] std::string version() const {
    return http::header_value(request_.query, "Version");
  }

  [[nodiscard]] Json metadata() const {
    return {{"RequestId", id_},
            {"Action", action_},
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
  std::string action_;
  std::string id_ = format_utc(now(), "%Y%m%d%H%M%S") + to_upper(random_word(12));
};

/// Throws the faults that keep the work from being done.
void strike_before(FaultKind kind) {
  if (kind == FaultKind::Throttle) {
    throw ApiError(429, "FlowLimitExceeded",
                   "The request is beyond the current flow control limit.");
  }
  if (kind == FaultKind::Deny) {
    throw ApiError(403, "AccessDenied", "The user is not authorized to perform this action.");
  }
  if (kind == FaultKind::ServerError || kind == FaultKind::LoseRequest) {
    throw ApiError(503, "ServiceUnavailableTemp", "The service is unavailable for now.");
  }
}

void strike_after(const Fault& fault, const Exchange& exchange, Answer& answer) {
  if (fault.kind == FaultKind::Throttle && fault.delay > Duration()) {
    answer.response.headers.push_back(
        {"Retry-After",
         std::to_string(std::chrono::ceil<std::chrono::seconds>(fault.delay).count())});
  } else if (fault.kind == FaultKind::LateError) {
    answer.response =
        exchange.failure({504, "InternalServiceTimeout", "The service took too long."});
  } else if (fault.kind == FaultKind::Garbage) {
    answer.response = {.status = 200, .body = "<html>not the platform</html>"};
  } else if (fault.kind == FaultKind::CutReply) {
    answer.delivery = Delivery::Half;
  } else if (fault.kind == FaultKind::LoseRequest || fault.kind == FaultKind::LoseReply) {
    answer.delivery = Delivery::None;
  }
}

}  // namespace

Gateway::Gateway(Platform& platform, AccessKeys keys, const std::optional<Path>& trace_file)
    : platform_(platform),
      keys_(std::move(keys)),
      faults_(platform.scenario),
      trace_(trace_file ? open_file(*trace_file, O_WRONLY | O_CREAT | O_APPEND) : Descriptor()) {}

Answer Gateway::handle(const http::Request& request) {
  const Exchange exchange(request);
  Answer answer;
  Strike strike;
  std::optional<Json> body;
  try {
    authenticate(request, keys_, exchange.service());
    const Action action = exchange.find_action();
    if (request.method != "POST") {
      throw ApiError(405, "MethodNotAllowed", "Every action takes POST.");
    }
    body = parse_json(request.body.empty() ? "{}" : request.body);
    if (!body || !body->is_object()) {
      throw invalid_parameter("The body must be a JSON object.");
    }
    strike = faults_.draw(JsonView(*body)["DryRun"].flag() ? "DryRun" : exchange.action());
    if (strike.fault != nullptr) {
      strike_before(strike.fault->kind);
    }
    answer.response = exchange.success(action(platform_, {JsonView(*body), request.headers}));
  } catch (const ApiError& error) {
    answer.response = exchange.failure(error);
  } catch (const std::exception& error) {
    answer.response = exchange.failure({500, "InternalError", error.what()});
  }
  if (trace_.is_open() && body) {
    const Json line{{"Action", exchange.action()},
                    {"Request", *body},
                    {"Status", answer.response.status},
                    {"Reply", Json::parse(answer.response.body)}};
    write_all(trace_.get(), to_compact_json(line) + '\n', "the trace");
  }
  answer.delay = strike.delay;
  if (strike.fault != nullptr) {
    strike_after(*strike.fault, exchange, answer);
  }
  return answer;
}

}  // namespace ml_task::mock
