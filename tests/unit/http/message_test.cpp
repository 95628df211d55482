#include "http/message.hpp"

#include "tests/support/user.hpp"
#include "util/error.hpp"

namespace ml_task::http {

TEST_CASE("http: escaping leaves only the unreserved characters and can be undone") {
  const Fields plain_and_escaped{{"AZaz09-_.~", "AZaz09-_.~"},  {"a b+c", "a%20b%2Bc"},
                                 {"/?&=%", "%2F%3F%26%3D%25"},  {"训", "%E8%AE%AD"},
                                 {std::string(1, '\0'), "%00"}, {"", ""}};
  for (const Field& row : plain_and_escaped) {
    CHECK(percent_encode(row.name) == row.value);
    CHECK(percent_decode(row.value) == row.name);
  }
  CHECK(percent_decode("%2f%2F") == "//");
  for (const std::string broken : {"%", "a%2", "%zz", "%-1", "100%!!", "a+b"}) {
    CHECK(percent_decode(broken) == broken);
  }
}

TEST_CASE("http: a query is sorted by its escaped names and a path keeps its slashes") {
  CHECK(canonical_query({}).empty());
  CHECK(canonical_query({{"b", "1"}, {"a", "x y"}, {"B", ""}}) == "B=&a=x%20y&b=1");
  CHECK(canonical_query({{"a", "2"}, {"a", "1"}}) == "a=2&a=1");
  CHECK(canonical_query({{"a", ""}, {"训", ""}}) == "%E8%AE%AD=&a=");
  CHECK(canonical_path("/a b/c%2Fd") == "/a%20b/c%252Fd");
}

TEST_CASE("http: an endpoint is read as people type it") {
  const Fields typed_and_read{{"example.com", "https://example.com"},
                              {" HTTPS://Example.COM:8443/ \n", "https://example.com:8443"},
                              {"example.com/Base/v1//", "https://example.com/Base/v1"},
                              {"http://[::1]:9", "http://[::1]:9"}};
  for (const Field& row : typed_and_read) {
    CHECK(Endpoint::parse(row.name).url() == row.value);
  }
  for (const std::string url : {"", "/", "https://a b", "https://a/?x=1", "https://a/#b"}) {
    CAPTURE(url);
    CHECK_THROWS_AS(Endpoint::parse(url), Error);
  }
  CHECK_THROWS_WITH(Endpoint::parse("https://me:hunter2@example.com"),
                    "the endpoint is not a plain http or https URL");
}

TEST_CASE("http: only this machine counts as loopback") {
  for (const std::string host :
       {"localhost", "localhost:1", "127.0.0.1", "127.9.8.7:80", "[::1]", "[::1]:9"}) {
    CAPTURE(host);
    CHECK(Endpoint{.authority = host}.is_loopback());
  }
  for (const std::string host :
       {"localhost.example.com", "127.example.com", "128.0.0.1", "127.0.0.256", "[::2]"}) {
    CAPTURE(host);
    CHECK_FALSE(Endpoint{.authority = host}.is_loopback());
  }
}

}  // namespace ml_task::http
