#include "mock/gateway.hpp"

#include <fcntl.h>

#include "http/signing.hpp"
#include "mock/authentication.hpp"
#include "mock/exchange.hpp"
#include "mock/routes.hpp"

namespace ml_task::mock {
namespace {

/// The keys are one user's. A session token makes the caller another, with the token for an id, so
/// that a test can have several.
std::string user_of(const http::Request& request) {
  const std::string token = http::header_value(request.headers, "X-Security-Token");
  return token.empty() ? usual_user : token;
}

bool is_for_objects(const http::Request& request) {
  const std::optional<http::Authorization> claim =
      http::parse_authorization(http::header_value(request.headers, "Authorization"));
  return claim && claim->scope.service == http::object_service;
}

/// Throws the faults that keep the work from being done.
void strike_before(FaultKind kind, http::Request& request) {
  if (kind == FaultKind::Corrupt && !request.body.empty()) {
    request.body.back() ^= 1;
  }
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

Answer Gateway::handle(http::Request request) {
  const std::unique_ptr<Exchange> exchange =
      is_for_objects(request) ? make_object_exchange(request) : make_action_exchange(request);
  Answer answer;
  Strike strike;
  std::optional<Json> parameters;
  try {
    authenticate(request, keys_, exchange->service());
    parameters = exchange->parameters();
    strike = faults_.draw(JsonView(*parameters)["DryRun"].flag() ? "DryRun" : exchange->action());
    if (strike.fault != nullptr) {
      strike_before(strike.fault->kind, request);
    }
    answer.response = exchange->perform(platform_, user_of(request));
  } catch (const ApiError& error) {
    answer.response = exchange->failure(error);
  } catch (const std::exception& error) {
    answer.response = exchange->failure({500, "InternalError", error.what()});
  }
  if (trace_.is_open() && parameters) {
    const Json line{{"Action", exchange->action()},
                    {"Request", *parameters},
                    {"Status", answer.response.status},
                    {"Reply", parse_json(answer.response.body).value_or(Json::object())}};
    write_all(trace_.get(), to_compact_json(line) + '\n', "the trace");
  }
  answer.delay = strike.delay;
  if (strike.fault != nullptr) {
    strike_after(*strike.fault, *exchange, answer);
  }
  return answer;
}

}  // namespace ml_task::mock
