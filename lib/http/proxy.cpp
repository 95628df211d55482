#include "http/proxy.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "util/text.hpp"

namespace ml_task::http {
namespace {

/// Returns whether an entry of `no_proxy` names the host, or a domain that the host is in.
bool covers_host(const std::string& entry, const std::string& host) {
  if (entry == "*") {
    return true;
  }
  const std::size_t start = entry.find_first_not_of("*.");
  if (start == std::string::npos) {
    return false;
  }
  const std::string domain = entry.substr(start);
  return host == domain || host.ends_with('.' + domain);
}

bool is_in_no_proxy(const Endpoint& endpoint, const Variables& environment) {
  std::optional<std::string> list = find_variable(environment, "no_proxy");
  if (!list) {
    list = find_variable(environment, "NO_PROXY");
  }
  const Strings entries = split(replace_all(to_lower(list.value_or("")), " ", ","), ',');
  const std::string host = endpoint.authority.substr(0, endpoint.authority.rfind(':'));
  return std::ranges::any_of(entries,
                             [&](const std::string& entry) { return covers_host(entry, host); });
}

}  // namespace

std::string Proxy::describe() const {
  const std::size_t login_end = url.rfind('@');
  return fmt::format("the proxy {} (from {})",
                     login_end == std::string::npos ? url : url.substr(login_end + 1), variable);
}

std::optional<Proxy> find_proxy(const Endpoint& endpoint, const Variables& environment) {
  if (endpoint.is_loopback() || is_in_no_proxy(endpoint, environment)) {
    return std::nullopt;
  }
  for (const char* const variable : {"https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"}) {
    if (const std::optional<std::string> url = find_variable(environment, variable)) {
      return Proxy{variable, *url};
    }
  }
  return std::nullopt;
}

}  // namespace ml_task::http
