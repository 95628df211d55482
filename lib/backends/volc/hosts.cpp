// Chooses the address of each service.

#include <fmt/core.h>

#include <algorithm>

#include "backends/volc/backend.hpp"

namespace ml_task::volc {
namespace {

/// Returns whether the common host does not serve the region, going by the vendor's SDKs.
bool has_own_host(std::string_view region) {
  constexpr auto regions =
      std::to_array<std::string_view>({"ap-southeast-2", "ap-southeast-3", "cn-beijing-autodriving",
                                       "cn-shanghai-autodriving", "cn-beijing-selfdrive"});
  return std::ranges::count(regions, region) > 0;
}

Hosts volcengine_hosts(const std::string& region, bool is_private) {
  const char* const domain = is_private ? "ivolces.com" : "volces.com";
  return {.api = has_own_host(region) ? fmt::format("ml-platform.{}.volcengineapi.com", region)
                                      : "open.volcengineapi.com",
          .identity = "sts.volcengineapi.com",
          .logs = fmt::format("tls-{}.{}", region, domain),
          .objects = fmt::format("tos-{}.{}", region, domain)};
}

Hosts byteplus_hosts(const std::string& region, bool is_private) {
  const bool is_mainland = region.starts_with("cn-") && region != "cn-hongkong";
  const char* const ending = is_mainland ? "com.cn" : "com";
  const char* const domain = is_private ? "ibytepluses" : "bytepluses";
  const char* const api = region == default_region_of(Cloud::BytePlus) ? "open" : "ml-platform";
  return {.api = fmt::format("{}.{}.byteplusapi.{}", api, region, ending),
          .identity = fmt::format("sts.{}.byteplusapi.{}", region, ending),
          .logs = fmt::format("tls-{}.{}.{}", region, domain, ending),
          .objects = fmt::format("tos-{}.{}.{}", region, domain, ending)};
}

/// A bucket's name cannot be put before `localhost` or an IP address.
bool can_have_subdomains(const http::Endpoint& endpoint) {
  const bool is_address = endpoint.authority.starts_with('[') ||
                          endpoint.authority.find_first_not_of("0123456789.:") == std::string::npos;
  return !is_address && !endpoint.is_loopback();
}

}  // namespace

Connection connection_to(const std::string& endpoint, const std::string& region, AccessKeys keys,
                         const Hosts& hosts, Cloud cloud) {
  const Hosts usual = cloud == Cloud::BytePlus ? byteplus_hosts(region, hosts.is_private)
                                               : volcengine_hosts(region, hosts.is_private);
  const auto choose = [&](const std::string& own, const std::string& usual_host) {
    const std::string& shared = endpoint.empty() ? usual_host : endpoint;
    return http::Endpoint::parse(own.empty() ? shared : own);
  };
  // People know the host of the S3 protocol, and we speak the native one.
  const http::Endpoint objects =
      choose(replace_all(hosts.objects, "tos-s3-", "tos-"), usual.objects);
  const bool shares_endpoint = hosts.objects.empty() && !endpoint.empty();
  return {.api = choose(hosts.api, usual.api),
          .identity_service = choose(hosts.identity, usual.identity),
          .log_service = choose(hosts.logs, usual.logs),
          .object_service = objects,
          .has_bucket_in_path = shares_endpoint || !can_have_subdomains(objects),
          .region = region,
          .keys = std::move(keys)};
}

}  // namespace ml_task::volc
