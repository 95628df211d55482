#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "http/message.hpp"
#include "server/simulation/faults.hpp"
#include "util/access_keys.hpp"
#include "util/files.hpp"

// Turns an HTTP request into its answer, without touching the network.

namespace ml_task::server {

struct Platform;

/// How much of the reply is sent before the connection is closed.
enum class Delivery : std::uint8_t { Whole, Half, None };

struct Answer {
  http::Response response;
  Duration delay{};
  Delivery delivery = Delivery::Whole;
};

/// Checks each request's signature, carries out its action, and injects the scenario's faults.
class Gateway {
 public:
  /// Each signed request, and the reply to it, is added to `trace_file` as a line of JSON.
  Gateway(Platform& platform, AccessKeys keys, const std::optional<Path>& trace_file);

  Answer handle(http::Request request);

 private:
  void require_fresh_token(const std::string& token);

  Platform& platform_;
  AccessKeys keys_;
  FaultInjector faults_;
  Descriptor trace_;
  std::map<std::string, Time> tokens_;  ///< when each session token was first used
};

}  // namespace ml_task::server
