#include "http/signing.hpp"

#include "tests/support/user.hpp"

namespace ml_task::test {

TEST_CASE("signatures equal those of the vendor's SDKs") {
  const Json file = Json::parse(*read_file(source_path("tests/data/signing_vectors.json")));
  int checked = 0;
  for (const Json& vector : file["vectors"]) {
    INFO(vector["name"].get<std::string>());
    http::Request request{
        .method = vector["method"], .path = vector["path"], .body = vector["body"]};
    for (const Json& pair : vector["query"]) {
      request.query.push_back({pair[0], pair[1]});
    }
    for (const auto& [name, value] : vector["headers"].items()) {
      request.headers.push_back({name, value});
    }
    const Time time = *http::signing_time({.headers = {{"X-Date", vector["date"]}}});
    http::sign(
        request,
        {file["accessKeyId"], file["secretAccessKey"], JsonView(vector)["sessionToken"].text()},
        {vector["region"], vector["service"]}, time);
    CHECK(http::header_value(request.headers, "Authorization") ==
          vector["authorization"].get<std::string>());
    for (const auto& [name, value] : vector["addedHeaders"].items()) {
      // The SDK also adds a Date, which it does not sign.
      CHECK((name == "Date" ||
             http::header_value(request.headers, name) == value.get<std::string>()));
    }
    ++checked;
  }
  CHECK(checked == 21);
}

TEST_CASE("plain HTTP is only for loopback") {
  for (const char* const url : {"http://127.0.0.1:80", "http://localhost:1/base", "http://[::1]:9",
                                "https://example.com", "example.com"}) {
    CHECK_NOTHROW(http::Endpoint::parse(url));
  }
  for (const char* const url : {"http://example.com", "http://127.0.0.1.example.com",
                                "http://127.0.0.1@example.com", "ftp://127.0.0.1", "https://"}) {
    INFO(url);
    CHECK_THROWS(http::Endpoint::parse(url));
  }
}

TEST_CASE("http: a signature covers the request but not a default port") {
  const Time time = *parse_rfc3339("2025-01-02T03:04:05Z");
  const auto signature_after = [&](const std::function<void(http::Request&)>& edit) {
    http::Request request{
        .endpoint = {.authority = "example.com"}, .query = {{"Action", "GetJob"}}, .body = "{}"};
    edit(request);
    http::sign(request, {"id", "secret"}, {"cn-beijing", "ml_platform"}, time);
    CHECK(http::signing_time(request) == time);
    return http::parse_authorization(http::header_value(request.headers, "authorization"))
        .value()
        .signature;
  };
  const std::string plain = signature_after([](auto&) {});
  CHECK(plain == signature_after([](auto& one) { one.endpoint.authority += ":443"; }));
  CHECK(plain == signature_after([](auto& one) { one.headers = {{"x-tls-apiversion", "1"}}; }));
  CHECK(plain != signature_after([](auto& one) { one.endpoint.authority += ":8443"; }));
  CHECK(plain != signature_after([](auto& one) { one.headers = {{"X-More", "1"}}; }));
  CHECK(plain != signature_after([](auto& one) { one.query[0].value = "StopJob"; }));
  CHECK(plain != signature_after([](auto& one) { one.borrowed_body = "other"; }));
}

TEST_CASE("http: an Authorization header is read whole or not at all") {
  const http::Authorization read =
      http::parse_authorization(
          "TOS4-HMAC-SHA256 "
          "Credential=AK/20250102/cn-beijing/tos/request,SignedHeaders=host;x-date, Signature=ab")
          .value();
  CHECK(read.key_id == "AK");
  CHECK(read.scope.region == "cn-beijing");
  CHECK(read.scope.service == "tos");
  CHECK(read.signed_headers == Strings{"host", "x-date"});
  CHECK(read.signature == "ab");
  for (const std::string header :
       {"", "HMAC-SHA256", "Bearer Credential=a/b/c/d/e, SignedHeaders=host",
        "HMAC-SHA256 Credential=a/b/c/d, SignedHeaders=host", "HMAC-SHA256 Credential=a/b/c/d/e"}) {
    CAPTURE(header);
    CHECK_FALSE(http::parse_authorization(header));
  }
  for (const std::string date : {"", "2025", "2025-01-02T03:04:05Z", "yyyymmddThhmmssZ"}) {
    CHECK_FALSE(http::signing_time({.headers = {{"X-Date", date}}}));
  }
}

}  // namespace ml_task::test
