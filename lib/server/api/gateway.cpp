#include "server/api/gateway.hpp"

#include <fcntl.h>

#include "http/signing.hpp"
#include "server/api/authentication.hpp"
#include "server/api/exchange.hpp"
#include "server/api/routes.hpp"

namespace ml_task::server {
namespace {

std::string session_token_of(const http::Request& request) {
  return http::header_value(request.headers, "X-Security-Token") +
         http::header_value(request.headers, "x-tos-security-token");
}

/// The server's keys belong to the default user. A session token makes the caller another user, so
/// that a test can have several. The token is `USER`, or `USER/ANYTHING` for another session.
std::string user_of(const http::Request& request) {
  const std::string token = session_token_of(request);
  return token.empty() ? default_user : token.substr(0, token.find('/'));
}

bool is_for_objects(const http::Request& request) {
  const std::optional<http::Authorization> claim =
      http::parse_authorization(http::header_value(request.headers, "Authorization"));
  return claim && claim->scope.service == http::object_service;
}

std::unique_ptr<Exchange> exchange_for(const http::Request& request, const AccessKeys& keys) {
  if (asks_for_role(request)) {
    return make_role_exchange(request, keys);
  }
  return is_for_objects(request) ? make_object_exchange(request) : make_action_exchange(request);
}

/// Returns the error, with the fault's own status, code and message where it has them.
ApiError with_overrides(const Fault& fault, const ApiError& error) {
  return {static_cast<int>(fault.http_status.value_or(error.status)),
          fault.code.empty() ? error.code : fault.code,
          fault.message.empty() ? error.what() : fault.message};
}

/// Applies the faults that keep a request from taking effect, most of them by throwing ApiError.
void inject_into_request(const Fault& fault, http::Request& request) {
  if (fault.kind == FaultKind::Corrupt && !request.body.empty()) {
    request.body.back() ^= 1;
  }
  if (fault.kind == FaultKind::Throttle) {
    throw with_overrides(
        fault, {429, "FlowLimitExceeded", "The request is beyond the current flow control limit."});
  }
  if (fault.kind == FaultKind::Deny) {
    throw with_overrides(
        fault, {403, "AccessDenied", "The user is not authorized to perform this action."});
  }
  if (fault.kind == FaultKind::ServerError || fault.kind == FaultKind::LoseRequest) {
    throw with_overrides(fault,
                         {503, "ServiceUnavailableTemp", "The service is unavailable for now."});
  }
}

/// Keeps the first half of a search's rows, and claims that the list is over.
void leave_out_rows(const Fault& fault, http::Response& response) {
  Json page = parse_json(response.body).value_or(Json());
  if (!page.contains("Logs")) {
    return;
  }
  Json& rows = page["Logs"];
  rows.erase(rows.begin() + std::ssize(rows) / 2, rows.end());
  page.update({{"ResultStatus", fault.code.empty() ? "incomplete" : fault.code},
               {"Count", rows.size()},
               {"ListOver", true},
               {"Context", ""}});
  response.body = to_compact_json(page);
}

/// Applies the faults that change, cut or drop the reply.
void inject_into_reply(const Fault& fault, const Exchange& exchange, Answer& answer) {
  if (fault.kind == FaultKind::Throttle && fault.delay > Duration()) {
    const auto wait = std::chrono::ceil<std::chrono::seconds>(fault.delay);
    answer.response.headers.push_back({"Retry-After", std::to_string(wait.count())});
  } else if (fault.kind == FaultKind::PartialResult) {
    leave_out_rows(fault, answer.response);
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
  const std::unique_ptr<Exchange> exchange = exchange_for(request, keys_);
  Answer answer;
  InjectedFault injected;
  std::optional<Json> parameters;
  try {
    const std::optional<std::string> oidc_token = oidc_token_of(request);
    if (oidc_token) {
      authenticate_oidc_token(*oidc_token, keys_);
    } else {
      authenticate(request, keys_, exchange->service());
    }
    require_fresh_token(oidc_token.value_or(session_token_of(request)));
    parameters = exchange->parameters();
    const bool is_dry_run = JsonView(*parameters)["DryRun"].flag();
    injected = faults_.next_request(is_dry_run ? "DryRun" : exchange->action());
    if (injected.fault != nullptr) {
      inject_into_request(*injected.fault, request);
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
                    {"Reply", parse_json(answer.response.body).value_or(Json::object())},
                    {"Time", to_unix_ms(now())}};
    write_all(trace_.get(), to_compact_json(line) + '\n', "the trace");
  }
  answer.delay = injected.delay;
  if (injected.fault != nullptr) {
    inject_into_reply(*injected.fault, *exchange, answer);
  }
  answer.response.headers.push_back({"Date", format_http_date(now() + answer.delay)});
  return answer;
}

void Gateway::require_fresh_token(const std::string& token) {
  const std::optional<Duration> lifetime = platform_.scenario.token_lifetime;
  if (token.empty() || !lifetime) {
    return;
  }
  const Time first_used = tokens_.try_emplace(token, now()).first->second;
  if (now() - first_used > *lifetime) {
    throw ApiError(401, "InvalidSecretToken", "The session token has expired.");
  }
}

}  // namespace ml_task::server
