#include "volc/api.hpp"

#include <fmt/core.h>

#include <numeric>
#include <set>

#include "http/signing.hpp"
#include "util/backoff.hpp"
#include "util/digest.hpp"

namespace ml_task::volc {
namespace {

constexpr const char* api_version = "2024-07-01";
constexpr std::int64_t page_size = 100;
constexpr int http_ok = 200;

/// The platform wraps results and errors in an envelope; the log service does not.
Reply open_reply(const Call& call, const http::Response& response) {
  if (response.failure) {
    return {.failure = Failure{.action = call.action, .transport = response.failure}};
  }
  Json body = parse_json(response.body).value_or(Json());
  const JsonView view(body);
  const JsonView metadata = view["ResponseMetadata"];
  Failure failure{.action = call.action,
                  .http_status = response.status,
                  .code = metadata["Error"]["Code"].text() + view["ErrorCode"].text(),
                  .message = metadata["Error"]["Message"].text() + view["ErrorMessage"].text(),
                  .request_id = metadata.is_set()
                                    ? metadata["RequestId"].text()
                                    : http::header_value(response.headers, "x-tls-requestid")};
  if (!failure.code.empty()) {
    return {.failure = std::move(failure)};
  }
  const bool is_well_formed = call.service == Service::Logs
                                  ? view["ListOver"].is_set()
                                  : metadata.is_set() && !metadata["Error"].has_content();
  if (response.status != http_ok || !is_well_formed) {
    failure.message = "the reply is not one of the platform's";
    return {.failure = std::move(failure)};
  }
  return {.result = call.service == Service::Logs ? std::move(body) : std::move(body["Result"])};
}

bool may_retry(const Call& call, const Reply& reply) {
  return reply.failure && reply.failure->is_transient() &&
         !(call.at_most_once && reply.failure->may_have_acted());
}

}  // namespace

JsonView Reply::value() const& {
  if (failure) {
    throw failure->to_error();
  }
  return JsonView(result);
}

const Connection& Api::connection() {
  if (!connection_) {
    connection_ = settings_.connect();
  }
  return *connection_;
}

http::Request Api::make_request(const Call& call) {
  const Connection& to = connection();
  const bool is_platform = call.service == Service::Platform;
  http::Request request{.endpoint = is_platform ? to.api : to.log_service,
                        .headers = to.extra_headers,
                        .body = to_compact_json(call.body),
                        .at_most_once = call.at_most_once};
  request.path = request.endpoint.base_path + '/' + (is_platform ? "" : call.action);
  request.headers.push_back({"Content-Type", "application/json"});
  if (is_platform) {
    request.query = {{"Action", call.action}, {"Version", api_version}};
  } else {
    request.headers.push_back({"x-tls-apiversion", "0.3.0"});
    request.headers.push_back({"Content-MD5", md5_hex(request.body)});
  }
  http::sign(request, to.keys,
             {.region = to.region, .service = is_platform ? "ml_platform" : "TLS"}, now());
  return request;
}

Reply Api::call(Call call) {
  std::vector<Call> calls;
  calls.push_back(std::move(call));
  return std::move(call_all(calls).front());
}

std::vector<Reply> Api::call_all(const std::vector<Call>& calls) {
  if (!client_) {
    client_.emplace(settings_.client);
  }
  std::vector<Reply> replies(calls.size());
  std::vector<std::size_t> pending(calls.size());
  std::iota(pending.begin(), pending.end(), 0);
  for (Backoff backoff;; backoff.wait()) {
    for (const std::size_t i : pending) {
      client_->queue(make_request(calls[i]), [&, i](const http::Response& response) {
        replies[i] = open_reply(calls[i], response);
        if (response.failure && !response.failure->maybe_sent) {
          connection_.reset();
        }
      });
    }
    client_->run();
    std::erase_if(pending, [&](std::size_t i) { return !may_retry(calls[i], replies[i]); });
    if (pending.empty() || !backoff.can_retry()) {
      return replies;
    }
  }
}

std::optional<Failure> Api::list(Call call, const std::function<bool(JsonView)>& take) {
  std::set<std::string> seen;
  call.body["PageSize"] = page_size;
  for (std::int64_t page = 1;; ++page) {
    call.body["PageNumber"] = page;
    const Reply reply = this->call(call);
    if (reply.failure) {
      return reply.failure;
    }
    const std::vector<JsonView> items = reply.value()["Items"].items();
    const std::size_t seen_before = seen.size();
    for (const JsonView item : items) {
      if (seen.insert(item["Id"].text() + '/' + item["Name"].text()).second && !take(item)) {
        return std::nullopt;
      }
    }
    const std::optional<std::int64_t> total = reply.value()["TotalCount"].integer();
    const bool has_more = total ? page * page_size < *total : seen.size() > seen_before;
    if (!has_more || std::ssize(items) < page_size) {
      return std::nullopt;
    }
  }
}

}  // namespace ml_task::volc
