#pragma once

#include <optional>
#include <string>

#include "http/message.hpp"
#include "util/environment.hpp"

namespace ml_task::http {

struct Proxy {
  std::string variable;
  std::string url;

  /// "the proxy HOST:PORT (from https_proxy)", without any password.
  [[nodiscard]] std::string describe() const;
};

/// The proxy for an endpoint, by curl's variables and `no_proxy`. Never one for loopback, since a
/// proxy's loopback is not ours.
std::optional<Proxy> find_proxy(const Endpoint& endpoint, const Variables& environment);

}  // namespace ml_task::http
