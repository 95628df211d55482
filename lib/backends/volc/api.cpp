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

constexpr Duration max_retry_after = std::chrono::minutes(5);
constexpr std::chrono::seconds default_timeout{30};
/// The log service gives up on a search after 55 seconds, and then says so.
constexpr std::chrono::seconds default_search_timeout{65};
constexpr int max_retries = 8;
/// A server that cannot be reached is less likely to be back in a moment.
constexpr int max_retries_if_unreachable = 6;

bool may_retry(const Call& call, const Reply& reply) {
  return reply.failure && is_safe_to_retry(call, *reply.failure);
}

bool has_refused_keys(const Reply& reply) {
  return reply.failure && reply.failure->may_be_about_keys();
}

bool has_bad_keys(const Reply& reply) {
  return reply.failure && reply.failure->is_about_keys();
}

bool is_unreachable(const Reply& reply) {
  return reply.failure && reply.failure->transport && !reply.failure->transport->maybe_sent;
}

/// Returns whether the signature expired on its way, as when a laptop sleeps during a request.
bool has_expired_in_transit(const Failure& failure, Time sent_at) {
  return failure.is_about_time() && now() - sent_at > std::chrono::minutes(1);
}

Reply unsent_reply(const Call& call, const std::string& cause) {
  return {.failure = Failure{.action = call.action, .transport = {{.cause = cause}}}};
}

/// Returns a line for the debug log. It leaves out bodies and headers, which may hold secrets.
std::string trace_line(const Call& call, const http::Response& response, const Reply& reply,
                       Time sent_at) {
  const JsonView body(call.body);
  std::string request = call.action;
  if (body["DryRun"].flag()) {
    request += " (dry run)";
  }
  if (body["Id"].is_set()) {
    request += ' ' + body["Id"].text();
  }
  const std::string outcome =
      reply.failure ? reply.failure->describe() : fmt::format("HTTP {}", response.status);
  return fmt::format("{}: {} in {} ms", request, outcome, (now() - sent_at).count());
}

void note_date(const http::Response& response, Time sent_at) {
  const std::optional<Time> date = parse_http_date(http::header_value(response.headers, "Date"));
  if (date) {
    note_server_clock({.server_date = *date, .sent = sent_at, .received = now()});
  }
}

Duration retry_after(const http::Response& response) {
  const std::string header = http::header_value(response.headers, "Retry-After");
  return std::min(parse_duration(header).value_or(Duration()), max_retry_after);
}

}  // namespace

void ask_for_page(std::int64_t number, Call& listing) {
  listing.body["PageSize"] = page_size;
  listing.body["PageNumber"] = number;
}

bool is_safe_to_retry(const Call& call, const Failure& failure) {
  if (call.at_most_once && failure.may_have_acted()) {
    return false;
  }
  return failure.is_transient();
}

void Reply::require() const {
  if (failure) {
    throw failure->to_error();
  }
}

JsonView Reply::value() const& {
  require();
  return JsonView(result);
}

const Connection& Api::given_connection() {
  if (!connection_) {
    connection_ = settings_.connect();
    conceal({connection_->keys.session_token});  // an error about a signature may quote it
  }
  return *connection_;
}

const Connection& Api::connection() {
  const Connection& given = given_connection();
  if (!given.role) {
    return given;
  }
  const AccessKeys& keys = role_keys_.current(given);
  conceal({keys.session_token});
  role_connection_ = given;
  role_connection_.keys = keys;
  return role_connection_;
}

std::string Api::login() {
  const Connection& given = given_connection();
  return given.role ? given.role->trn : given.keys.id + '\n' + given.keys.session_token;
}

std::string Api::mask(std::string_view text) const {
  return mask_secrets(text, secrets_);
}

Duration Api::timeout_of(const Call& call) const {
  if (settings_.request_timeout) {
    return *settings_.request_timeout;
  }
  return call.action == "SearchLogs" ? default_search_timeout : default_timeout;
}

bool Api::renew_keys(bool are_surely_refused) {
  if (!connection_) {
    return true;  // the next request reads them anyway
  }
  if (connection_->role) {
    // A role's new keys always differ, but they lack the same rights as the old ones.
    return role_keys_.is_due() || (are_surely_refused && role_keys_.give_up());
  }
  try {
    const AccessKeys keys = settings_.connect().keys;
    conceal({keys.session_token});
    const bool have_changed = keys != connection_->keys;
    connection_->keys = keys;
    return have_changed;
  } catch (const Error&) {
    return false;  // the file may be half rewritten, and the platform's refusal says more
  }
}

Reply Api::take_response(const Call& call, http::Response response, Time sent_at) {
  note_date(response, sent_at);
  Reply reply = open_reply(call, response);
  if (reply.failure) {
    reply.failure->masked_message = mask(reply.failure->message);
    if (has_expired_in_transit(*reply.failure, sent_at)) {
      reply = unsent_reply(call, "its signature expired on the way");
    }
  }
  if (settings_.trace) {
    settings_.trace(trace_line(call, response, reply, sent_at));
  }
  if (response.failure) {
    connection_.reset();  // the server may have moved, so the next round connects again
  } else if (reply.failure && reply.failure->is_throttling()) {
    client_->limiter().slow_down(retry_after(response), http::Limiter::Clock::now());
  } else {
    client_->limiter().speed_up(http::Limiter::Clock::now());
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
    // The caller of a create must learn what became of it, even after a signal.
    if (!std::ranges::all_of(calls, &Call::at_most_once)) {
      throw;
    }
  }
  return replies;
}

void Api::send_with_retries(const std::vector<Call>& calls, std::vector<Reply>& replies) {
  // These are the indexes of the calls that are still to be sent.
  std::vector<std::size_t> pending(calls.size());
  std::iota(pending.begin(), pending.end(), 0);
  const auto any_pending = [&](bool (*test)(const Reply&)) {
    return std::ranges::any_of(pending, [&](std::size_t i) { return test(replies[i]); });
  };
  for (Backoff backoff; !pending.empty(); backoff.wait()) {
    send_round(calls, pending, replies);
    // Temporary keys are renewed in their file while a long command runs.
    const bool has_new_keys =
        any_pending(has_refused_keys) && renew_keys(any_pending(has_bad_keys));
    const std::size_t finished = std::erase_if(pending, [&](std::size_t i) {
      const bool tries_new_keys = has_new_keys && has_refused_keys(replies[i]);
      return !tries_new_keys && !may_retry(calls[i], replies[i]);
    });
    if (pending.empty() || !settings_.retries) {
      return;
    }
    // A large batch under a rate limit takes many rounds, so only those without progress count.
    if (finished > 0) {
      backoff = Backoff();
    }
    const bool is_gone = any_pending(is_unreachable) && !settings_.connect_starts_server;
    const int retry_limit = is_gone ? max_retries_if_unreachable : max_retries;
    const Duration time_limit = 2 * timeout_of(calls[pending.front()]);
    if (backoff.retries() >= retry_limit || backoff.elapsed() > time_limit) {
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
    const auto build = [&, i] {
      sent_at[i] = now();
      http::Request request = make_request(calls[i], to);
      request.timeout = timeout_of(calls[i]);
      return request;
    };
    const auto handle = [&, i](http::Response response) {
      replies[i] = take_response(calls[i], std::move(response), sent_at[i]);
    };
    client_->queue(build, handle);
  }
  client_->run();
}

std::optional<Failure> Api::list(Call call, const std::function<bool(JsonView)>& take) {
  Reply page = std::move(first_pages({call}).front());
  return list_on(std::move(call), std::move(page), take);
}

std::vector<Reply> Api::first_pages(std::vector<Call> calls) {
  for (Call& call : calls) {
    ask_for_page(1, call);
  }
  return call_all(calls);
}

std::optional<Failure> Api::list_on(Call call, Reply page,
                                    const std::function<bool(JsonView)>& take) {
  const char* const items_key = call.action == "ListDevInstances" ? "List" : "Items";
  std::set<std::string> seen;
  for (std::int64_t number = 1; !page.failure; ++number) {
    const std::vector<JsonView> items = page.value()[items_key].items();
    const std::size_t seen_before = seen.size();
    for (const JsonView item : items) {
      const bool is_new = seen.insert(item["Id"].text() + '/' + item["Name"].text()).second;
      if (is_new && !take(item)) {
        return std::nullopt;
      }
    }
    const std::optional<std::int64_t> total = page.value()["TotalCount"].integer();
    const bool has_more = total ? number * page_size < *total : seen.size() > seen_before;
    if (!has_more || std::ssize(items) < page_size) {
      return std::nullopt;
    }
    ask_for_page(number + 1, call);
    page = this->call(call);
  }
  return page.failure;
}

}  // namespace ml_task::volc
