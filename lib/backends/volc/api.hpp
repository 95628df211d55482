#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "backends/volc/backend.hpp"
#include "backends/volc/failure.hpp"
#include "util/json.hpp"

namespace ml_task::volc {

/// How many items of a listing one request gets.
inline constexpr std::int64_t page_size = 100;

enum class Service : std::uint8_t { Platform, OlderPlatform, Identity, Logs, Objects };

/// The part of a call that only object storage has.
struct ObjectCall {
  std::string method;
  std::string bucket;  ///< empty for the list of buckets
  std::string key;
  http::Fields headers;
  std::string_view bytes;  ///< the body, if not the call's JSON
  std::string checksum;    ///< the CRC that the reply must report
};

struct Call {
  std::string action;
  Json body = Json::object();
  Service service = Service::Platform;
  /// Doing it twice would do harm, so it is sent again only if it certainly had no effect.
  bool at_most_once = false;
  http::Fields query;  ///< for the log service, having any makes it a GET
  ObjectCall object;
};

struct Reply {
  Json result;  ///< null after a failure, except for the rows of a partial log search
  std::optional<Failure> failure;
  http::Fields headers;
  std::string bytes;  ///< of an object

  /// Both throw the failure as an Error.
  void require() const;
  [[nodiscard]] JsonView value() const&;
  [[nodiscard]] JsonView value() const&& = delete;
};

/// Signs and sends calls, opens their envelopes, and retries what is safe to retry. One thread at
/// a time may use it.
class Api {
 public:
  explicit Api(const Settings& settings) : settings_(settings) {}

  const Connection& connection();
  [[nodiscard]] const Settings& settings() const { return settings_; }

  /// From now on, these are masked wherever a failure or mask() quotes them.
  void conceal(const Strings& secrets) { secrets_.insert(secrets.begin(), secrets.end()); }
  [[nodiscard]] std::string mask(std::string_view text) const;

  Reply call(Call call);
  /// Sends them at the same time. The replies are in the same order. If a signal cuts
  /// `at_most_once` calls short, it returns what became of each, and the next wait throws
  /// Interrupted.
  std::vector<Reply> call_all(const std::vector<Call>& calls);
  /// Hands each item of a paged listing to `take`, until that returns false. Items that shift
  /// between pages while it reads come once.
  std::optional<Failure> list(Call call, const std::function<bool(JsonView)>& take);

 private:
  /// Sends each of the `pending` calls once.
  void send_round(const std::vector<Call>& calls, const std::vector<std::size_t>& pending,
                  std::vector<Reply>& replies);
  void send_with_retries(const std::vector<Call>& calls, std::vector<Reply>& replies);
  Reply take_response(const Call& call, http::Response response, Time sent_at);
  /// Reads the keys again, and says whether they differ from those in use.
  bool renew_keys();
  [[nodiscard]] Duration timeout_of(const Call& call) const;

  const Settings& settings_;
  std::optional<Connection> connection_;
  std::optional<http::Client> client_;
  std::set<std::string> secrets_;
};

}  // namespace ml_task::volc
