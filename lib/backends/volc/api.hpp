#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "backends/volc/backend.hpp"
#include "backends/volc/failure.hpp"
#include "backends/volc/role_keys.hpp"
#include "util/json.hpp"

// Makes calls to Volcengine's services. Everything that this back end sends goes through Api.
//
// call() and call_all() send in rounds, until each call has a reply that is final. In each round,
// make_request() (envelope.hpp) addresses and signs a call, http::Client sends it, and open_reply()
// turns the response into a result or a Failure (failure.hpp).

namespace ml_task::volc {

/// How many items of a listing one request gets.
inline constexpr std::int64_t page_size = 100;

enum class Service : std::uint8_t { Platform, OlderPlatform, Identity, Nas, Logs, Objects };

/// The part of a call that only object storage has.
struct ObjectCall {
  std::string method;
  std::string bucket;  ///< empty for the list of buckets
  std::string key;
  http::Fields headers;
  std::string_view bytes;  ///< the body, if not the call's JSON
  std::string checksum;    ///< the CRC that the reply must report
};

/// One action of a service, with its arguments.
struct Call {
  std::string action;
  Json body = Json::object();
  Service service = Service::Platform;
  /// Set this if doing it twice would do harm. It is then resent only if it surely had no effect.
  bool at_most_once = false;
  http::Fields query;  ///< A call to the log or identity service that has a query is a GET.
  ObjectCall object;
  http::Fields form;  ///< A call to the identity service that has a form is not signed.
};

/// What became of a call: its result, or why it has none.
struct Reply {
  Json result;  ///< null after a failure, except for the rows of a partial log search
  std::optional<Failure> failure;
  http::Fields headers;
  std::string bytes;  ///< of an object

  /// Throws the failure as an Error, if there is one.
  void require() const;
  /// Returns the result, or throws the failure as an Error.
  [[nodiscard]] JsonView value() const&;
  [[nodiscard]] JsonView value() const&& = delete;
};

/// Makes the listing ask for that page. The first is 1.
void ask_for_page(std::int64_t number, Call& listing);

/// Returns whether sending the call again could help, and could do no harm.
bool is_safe_to_retry(const Call& call, const Failure& failure);

/// Sends calls, and retries those that are safe to retry. Only one thread at a time may use it.
class Api {
 public:
  explicit Api(const Settings& settings) : settings_(settings) {}

  /// Connects if it has not yet. Throws Error if that fails, as when there are no keys.
  const Connection& connection();
  /// Returns a text that tells these credentials from all others, and makes no request. For a role
  /// it stays the same when the keys are renewed. It may hold a secret.
  std::string login();
  [[nodiscard]] const Settings& settings() const { return settings_; }

  /// Adds to the secrets that are masked in failures' messages and by mask().
  void conceal(const Strings& secrets) { secrets_.insert(secrets.begin(), secrets.end()); }
  [[nodiscard]] std::string mask(std::string_view text) const;

  /// Returns the reply. A call that fails does not throw: its reply has a `failure`.
  Reply call(Call call);
  /// Sends the calls in parallel, and returns the replies in the same order. A signal throws
  /// Interrupted, unless every call is `at_most_once`. Then this returns what became of each, and
  /// the next wait throws.
  std::vector<Reply> call_all(const std::vector<Call>& calls);
  /// Passes each item of a paged listing to `take`, until that returns false. An item that moves to
  /// another page meanwhile is passed only once. Returns the failure, if a page cannot be read.
  std::optional<Failure> list(Call call, const std::function<bool(JsonView)>& take);
  /// Reads the first page of each listing, side by side.
  std::vector<Reply> first_pages(std::vector<Call> calls);
  /// Does as list(), for a listing whose first page has been read.
  std::optional<Failure> list_on(Call call, Reply page, const std::function<bool(JsonView)>& take);

 private:
  void send_with_retries(const std::vector<Call>& calls, std::vector<Reply>& replies);
  /// Sends each of the `pending` calls once, and stores its reply at the same index.
  void send_round(const std::vector<Call>& calls, const std::vector<std::size_t>& pending,
                  std::vector<Reply>& replies);
  /// Returns the response as a Reply, and updates the rate limiter and the server's clock from it.
  Reply take_response(const Call& call, http::Response response, Time sent_at);
  /// Reads the keys again. Returns whether they differ from those that were in use.
  bool renew_keys(bool are_surely_refused);
  /// Returns the connection as the settings give it, without a role's keys.
  const Connection& given_connection();
  [[nodiscard]] Duration timeout_of(const Call& call) const;

  const Settings& settings_;
  std::optional<Connection> connection_;
  RoleKeys role_keys_{settings_};
  Connection role_connection_;  ///< `connection_`, with its role's keys
  std::optional<http::Client> client_;
  std::set<std::string> secrets_;
};

}  // namespace ml_task::volc
