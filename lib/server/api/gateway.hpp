#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "http/message.hpp"
#include "server/simulation/faults.hpp"
#include "util/access_keys.hpp"
#include "util/files.hpp"

namespace ml_task::server {

struct Platform;

enum class Delivery : std::uint8_t { Whole, Half, None };

struct Answer {
  http::Response response;
  Duration delay{};
  Delivery delivery = Delivery::Whole;
};

/// From a request to its answer: the signature, the action, the envelope and any fault.
class Gateway {
 public:
  /// Each signed request, and the reply to it, is added to `trace_file` as a line of JSON.
  Gateway(Platform& platform, AccessKeys keys, const std::optional<Path>& trace_file);

  Answer handle(http::Request request);

 private:
  void require_fresh_token(const std::string& token);

  Platform& platform_;
  AccessKeys keys_;
  Faults faults_;
  Descriptor trace_;
  std::map<std::string, Time> tokens_;  ///< when each session token was first used
};

}  // namespace ml_task::server
