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

}  // namespace ml_task::test
