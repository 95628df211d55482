#include "volc/api.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "util/backoff.hpp"
#include "volc/envelope.hpp"

namespace ml_task::volc {
namespace {

constexpr std::int64_t page_size = 100;
/// A request waits for the limiter already signed, and a signature does not last.
constexpr Duration longest_retry_after = std::chrono::minutes(5);

bool may_retry(const Call& call, const Reply& reply) {
  return reply.failure && reply.failure->is_transient() &&
         !(call.at_most_once && reply.failure->may_have_acted());
}

/// It leaves out bodies and headers, which is where secrets are.
std::string trace_line(const Call& call, const http::Response& response, const Reply& reply,
                       Time sent_at) {
  const JsonView body(call.body);
  return fmt::format(
      "{}{}{}: {} in {} ms", call.action, body["DryRun"].flag() ? " (dry run)" : "",
      body["Id"].is_set() ? ' ' + body["Id"].text() : "",
      reply.failure ? reply.failure->describe() : fmt::format("HTTP {}", response.status),
      (now() - sent_at).count());
}

}  // namespace

void Reply::require() const {
  if (failure) {
    throw failure->to_error();
  }
}

JsonView Reply::value() const& {
  require();
  return JsonView(result);
}

const Connection& Api::connection() {
  if (!connection_) {
    connection_ = settings_.connect();
  }
  return *connection_;
}

void Api::note(const Call& call, const http::Response& response, const Reply& reply, Time sent_at) {
  if (settings_.trace) {
    settings_.trace(trace_line(call, response, reply, sent_at));
  }
  if (reply.failure && reply.failure->is_throttling()) {
    const Duration asked =
        parse_duration(http::header_value(response.headers, "Retry-After")).value_or(Duration());
    client_->limiter().slow_down(std::min(asked, longest_retry_after), http::Limiter::Clock::now());
  } else if (!response.failure) {
    client_->limiter().speed_up(http::Limiter::Clock::now());
  } else {
    connection_.reset();
  }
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
      client_->queue(make_request(calls[i], connection()),
                     [&, i, sent_at = now()](http::Response response) {
                       replies[i] = open_reply(calls[i], response);
                       note(calls[i], response, replies[i], sent_at);
                     });
    }
    client_->run();
    std::erase_if(pending, [&](std::size_t i) { return !may_retry(calls[i], replies[i]); });
    // A server that cannot be reached is less likely to be back in a moment, unless we start it.
    const bool is_gone =
        !settings_.starts_server && std::ranges::any_of(pending, [&](std::size_t i) {
          return replies[i].failure->transport && !replies[i].failure->transport->maybe_sent;
        });
    const int most_retries = is_gone ? 6 : 8;
    if (pending.empty() || !settings_.retries || backoff.retries() >= most_retries ||
        backoff.elapsed() > 2 * settings_.client.timeout) {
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
    const std::vector<JsonView> items =
        reply.value()[call.action == "ListDevInstances" ? "List" : "Items"].items();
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
