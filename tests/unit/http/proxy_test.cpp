#include "http/proxy.hpp"

#include "http/trust.hpp"
#include "tests/support/user.hpp"

namespace ml_task::http {

TEST_CASE("http: no_proxy exempts a host and the hosts under a domain") {
  const auto is_proxied = [](const std::string& no_proxy) {
    return find_proxy({.authority = "api.example.com:8443"},
                      {{"https_proxy", "proxy:1"}, {"NO_PROXY", no_proxy}})
        .has_value();
  };
  for (const std::string list : {"*", "api.example.com", "example.com", ".example.com",
                                 "*.example.com", "a.org, EXAMPLE.com", "a.org example.com"}) {
    CAPTURE(list);
    CHECK_FALSE(is_proxied(list));
  }
  for (const std::string list : {"", ",", ".", "ample.com", "www.example.com", "example"}) {
    CAPTURE(list);
    CHECK(is_proxied(list));
  }
}

TEST_CASE("http: the proxy variables are tried in curl's order and never for loopback") {
  const Endpoint remote{.authority = "example.com"};
  Variables environment{{"https_proxy", "p"},
                        {"HTTPS_PROXY", "p"},
                        {"all_proxy", "p"},
                        {"ALL_PROXY", "p"},
                        {"http_proxy", "p"}};
  CHECK_FALSE(find_proxy({.authority = "127.0.0.1:1"}, environment));
  for (const std::string name : {"https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"}) {
    CHECK(find_proxy(remote, environment).value().variable == name);
    environment.erase(name);
  }
  CHECK_FALSE(find_proxy(remote, environment));
  CHECK(find_proxy(remote, {{"all_proxy", "p"}, {"no_proxy", "a.org"}, {"NO_PROXY", "*"}}));
}

TEST_CASE("http: a proxy is described without its password") {
  CHECK(Proxy{"all_proxy", "http://me:p@ss@host:3128"}.describe() ==
        "the proxy host:3128 (from all_proxy)");
}

TEST_CASE("http: a bundle of certificates beats a folder of them") {
  Variables environment{{"SSL_CERT_FILE", "/a"}, {"CURL_CA_BUNDLE", "/b"}, {"SSL_CERT_DIR", "/c"}};
  CHECK(find_trust_store(environment).bundle == "/a");
  CHECK(find_trust_store(environment).directory.empty());
  environment.erase("SSL_CERT_FILE");
  CHECK(find_trust_store(environment).path() == "/b");
  environment.erase("CURL_CA_BUNDLE");
  CHECK(find_trust_store(environment).bundle.empty());
  CHECK(find_trust_store(environment).path() == "/c");
}

}  // namespace ml_task::http
