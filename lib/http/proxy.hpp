#pragma once

#include <optional>
#include <string>

#include "http/message.hpp"
#include "util/environment.hpp"

// Chooses the proxy for a request from the environment, as curl does.

namespace ml_task::http {

struct Proxy {
  std::string variable;  ///< the environment variable that names it
  std::string url;

  /// Returns "the proxy HOST:PORT (from https_proxy)", without any password.
  [[nodiscard]] std::string describe() const;
};

/// Returns the proxy for the endpoint, unless `no_proxy` exempts it. Loopback never gets one,
/// because a proxy would reach its own loopback and not ours.
std::optional<Proxy> find_proxy(const Endpoint& endpoint, const Variables& environment);

}  // namespace ml_task::http
