#include "http/proxy.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "util/text.hpp"

namespace ml_task::http {
namespace {

bool is_exempt(const Endpoint& endpoint, const Variables& environment) {
  const std::string list = find_variable(environment, "no_proxy")
                               .value_or(find_variable(environment, "NO_PROXY").value_or(""));
  const std::string host = '.' + endpoint.authority.substr(0, endpoint.authority.rfind(':'));
  return std::ranges::any_of(
      split(replace_all(to_lower(list), " ", ","), ','), [&](const std::string& entry) {
        const std::size_t start = entry.find_first_not_of("*.");
        return entry == "*" ||
               (start != std::string::npos && host.ends_with('.' + entry.substr(start)));
      });
}

}  // namespace

std::string Proxy::describe() const {
  const std::size_t login_end = url.rfind('@');
  return fmt::format("the proxy {} (from {})",
                     login_end == std::string::npos ? url : url.substr(login_end + 1), variable);
}

std::optional<Proxy> find_proxy(const Endpoint& endpoint, const Variables& environment) {
  if (endpoint.is_loopback() || is_exempt(endpoint, environment)) {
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
