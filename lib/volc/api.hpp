#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "util/json.hpp"
#include "volc/backend.hpp"
#include "volc/failure.hpp"

namespace ml_task::volc {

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
  Json result;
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
  [[nodiscard]] std::size_t most_parallel() const { return settings_.client.most_parallel; }

  Reply call(Call call);
  /// Sends them at the same time. The replies are in the same order.
  std::vector<Reply> call_all(const std::vector<Call>& calls);
  /// Hands each item of a paged listing to `take`, until that returns false. Items that shift
  /// between pages while it reads come once.
  std::optional<Failure> list(Call call, const std::function<bool(JsonView)>& take);

 private:
  void note(const Call& call, const http::Response& response, const Reply& reply, Time sent_at);

  const Settings& settings_;
  std::optional<Connection> connection_;
  std::optional<http::Client> client_;
};

}  // namespace ml_task::volc
