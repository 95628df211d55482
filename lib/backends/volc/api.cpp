#include "backends/volc/api.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "backend/server_clock.hpp"
#include "backends/volc/envelope.hpp"
#include "task/secrets.hpp"
#include "util/backoff.hpp"
#include "util/interrupt.hpp"

namespace ml_task::volc {
namespace {

constexpr Duration longest_retry_after = std::chrono::minutes(5);
constexpr std::chrono::seconds default_timeout{30};
/// The log service gives up on a search after 55 seconds, and then says so.
constexpr std::chrono::seconds default_search_timeout{65};

bool may_retry(const Call& call, const Reply& reply) {
  return reply.failure && reply.failure->is_transient() &&
         !(call.at_most_once && reply.failure->may_have_acted());
}

bool has_refused_keys(const Reply& reply) {
  return reply.failure && reply.failure->may_be_about_keys();
}

bool is_unreachable(const Reply& reply) {
  return reply.failure && reply.failure->transport && !reply.failure->transport->maybe_sent;
}

/// Whether the signature expired on its way, as when a laptop sleeps during a request.
bool has_gone_stale(const Failure& failure, Time sent_at) {
  return failure.is_about_time() && now() - sent_at > std::chrono::minutes(1);
}

Reply unsent_reply(const Call& call, const std::string& cause) {
  return {.failure = Failure{.action = call.action, .transport = {{.cause = cause}}}};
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
    conceal({connection_->keys.session_token});  // an error about a signature may quote it
  }
  return *connection_;
}

std::string Api::mask(std::string_view text) const {
  return mask_secrets(text, secrets_);
}

Duration Api::timeout_of(const Call& call) const {
  return settings_.request_timeout.value_or(call.action == "SearchLogs" ? default_search_timeout
                                                                        : default_timeout);
}

bool Api::renew_keys() {
  if (!connection_) {
    return true;  // the next request reads them anyway
  }
  try {
    const AccessKeys keys = settings_.connect().keys;
    conceal({keys.session_token});
    return std::exchange(connection_->keys, keys) != keys;
  } catch (const Error&) {
    return false;  // the refusal says more than a file that is being rewritten
  }
}

Reply Api::take_response(const Call& call, http::Response response, Time sent_at) {
  if (const std::optional<Time> date =
          parse_http_date(http::header_value(response.headers, "Date"))) {
    note_server_clock({.server_date = *date, .sent = sent_at, .received = now()});
  }
  Reply reply = open_reply(call, response);
  if (reply.failure) {
    reply.failure->masked_message = mask(reply.failure->message);
    if (has_gone_stale(*reply.failure, sent_at)) {
      reply = unsent_reply(call, "its signature expired on the way");
    }
  }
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
  return reply;
}

Reply Api::call(Call call) {
  std::vector<Call> calls;
  calls.push_back(std::move(call));
  return std::move(call_all(calls).front());
}

std::vector<Reply> Api::call_all(const std::vector<Call>& calls) {
  std::vector<Reply> replies;
  replies.reserve(calls.size());
  for (const Call& call : calls) {
    replies.push_back(unsent_reply(call, "it was interrupted before it was sent"));
  }
  try {
    send_with_retries(calls, replies);
  } catch (const Interrupted&) {
    if (!std::ranges::all_of(calls, &Call::at_most_once)) {
      throw;
    }
  }
  return replies;
}

void Api::send_with_retries(const std::vector<Call>& calls, std::vector<Reply>& replies) {
  std::vector<std::size_t> pending(calls.size());
  std::iota(pending.begin(), pending.end(), 0);
  const auto any_pending = [&](bool (*test)(const Reply&)) {
    return std::ranges::any_of(pending, [&](std::size_t i) { return test(replies[i]); });
  };
  for (Backoff backoff; !pending.empty(); backoff.wait()) {
    send_round(calls, pending, replies);
    // Temporary keys are renewed in their file while a long command runs.
    const bool has_new_keys = any_pending(has_refused_keys) && renew_keys();
    const std::size_t finished = std::erase_if(pending, [&](std::size_t i) {
      return !may_retry(calls[i], replies[i]) && !(has_new_keys && has_refused_keys(replies[i]));
    });
    if (pending.empty() || !settings_.retries) {
      return;
    }
    // A large batch under a rate limit takes many rounds, so only those without progress count.
    if (finished > 0) {
      backoff = Backoff();
    }
    // A server that cannot be reached is less likely to be back in a moment, unless we start it.
    const bool is_gone = !settings_.connect_starts_server && any_pending(is_unreachable);
    const int max_retries = is_gone ? 6 : 8;
    if (backoff.retries() >= max_retries ||
        backoff.elapsed() > 2 * timeout_of(calls[pending.front()])) {
      return;
    }
  }
}

void Api::send_round(const std::vector<Call>& calls, const std::vector<std::size_t>& pending,
                     std::vector<Reply>& replies) {
  if (!client_) {
    client_.emplace(settings_.client);
  }
  const Connection to = connection();  // a copy, since a lost reply resets the member
  std::vector<Time> sent_at(calls.size());
  for (const std::size_t i : pending) {
    client_->queue(
        [&, i] {
          sent_at[i] = now();
          http::Request request = make_request(calls[i], to);
          request.timeout = timeout_of(calls[i]);
          return request;
        },
        [&, i](http::Response response) {
          replies[i] = take_response(calls[i], std::move(response), sent_at[i]);
        });
  }
  client_->run();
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
