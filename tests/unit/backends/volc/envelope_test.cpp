#include "backends/volc/envelope.hpp"

#include "tests/support/user.hpp"

namespace ml_task::volc {

TEST_CASE("volc: each service gets its own address and signing scope") {
  struct Address {
    Call call;
    std::string line;
    std::string scope;
  };
  const std::vector<Address> rows{
      {{.action = "GetJob"},
       "POST open.volcengineapi.com/?Action=GetJob&Version=2024-07-01",
       "ml_platform"},
      {{.action = "GetCustomTask", .service = Service::OlderPlatform},
       "POST open.volcengineapi.com/?Action=GetCustomTask&Version=2021-10-01",
       "ml_platform"},
      {{.action = "Who", .service = Service::Identity},
       "POST sts.volcengineapi.com/?Action=Who&Version=2018-01-01",
       "sts"},
      {{.action = "SearchLogs", .service = Service::Logs},
       "POST tls-cn-beijing.volces.com/SearchLogs?",
       "TLS"},
      {{.action = "DescribeTopics", .service = Service::Logs, .query = {{"PageSize", "1"}}},
       "GET tls-cn-beijing.volces.com/DescribeTopics?PageSize=1",
       "TLS"},
      {{.service = Service::Objects, .object = {"PUT", "bucket", "a/b"}},
       "PUT bucket.tos-cn-beijing.volces.com/a/b?",
       "tos"},
      {{.service = Service::Objects, .object = {"GET"}}, "GET tos-cn-beijing.volces.com/?", "tos"}};
  const Connection connection = connection_to("", "cn-beijing", {"id", "secret"});
  for (const Address& row : rows) {
    const http::Request request = make_request(row.call, connection);
    CHECK(request.method + ' ' + request.endpoint.authority + request.path + '?' +
              http::canonical_query(request.query) ==
          row.line);
    CHECK_HAS(http::header_value(request.headers, "Authorization"),
              "/cn-beijing/" + row.scope + "/request");
  }
  CHECK(connection_to("", "ap-southeast-3", {}).api.authority ==
        "ml-platform.ap-southeast-3.volcengineapi.com");
}

TEST_CASE("volc: one endpoint serves every service and takes the bucket in its path") {
  const Connection connection =
      connection_to("http://127.0.0.1:1/base", "cn-beijing", {"id", "secret"});
  const http::Request put =
      make_request({.service = Service::Objects,
                    .object = {.method = "PUT", .bucket = "b", .key = "k", .bytes = "data"}},
                   connection);
  CHECK(put.endpoint.authority == "127.0.0.1:1");
  CHECK(put.path == "/base/b/k");
  CHECK(std::string(put.content()) == "data");
  CHECK(http::header_value(put.headers, "Content-Type") == "application/octet-stream");
  CHECK(make_request({.service = Service::Objects, .object = {"HEAD", "b"}}, connection).path ==
        "/base/b");
  CHECK(make_request({.action = "CreateJob", .at_most_once = true}, connection).at_most_once);
}

TEST_CASE("volc: a reply counts as a success only in its service's own form") {
  struct Exchange {
    Call call;
    int status;
    std::string body;
    std::optional<std::string> code;  ///< nothing for a success
  };
  const Call logs{.service = Service::Logs};
  const Call head{.service = Service::Objects, .object = {"HEAD", "b", "k"}};
  const Call get{.service = Service::Objects, .object = {"GET", "b", "k"}};
  const std::vector<Exchange> rows{
      {{}, 200, R"({"ResponseMetadata":{},"Result":{}})", std::nullopt},
      {{}, 200, R"({"ResponseMetadata":{"Error":{"Code":"Bad"}}})", "Bad"},
      {{}, 200, R"({"ResponseMetadata":{"Error":{"Message":"no code"}}})", ""},
      {{}, 200, R"({"Result":{"Id":"t-1"}})", ""},
      {{}, 302, R"({"ResponseMetadata":{}})", ""},
      {{}, 403, R"({"Code":"BlockedByProxy"})", ""},
      {logs, 200, R"({"ListOver":true,"ResultStatus":"complete"})", std::nullopt},
      {logs, 200, R"({"ListOver":true,"ResultStatus":"time_out"})", partial_result_code},
      {logs, 200, "{}", ""},
      {logs, 404, R"({"ErrorCode":"TopicNotExist"})", "TopicNotExist"},
      {head, 200, "", std::nullopt},
      {head, 401, "", "Unauthorized"},
      {head, 403, "", "AccessDenied"},
      {head, 404, "", "NotFound"},
      {get, 200, R"({"Code":"an object may hold anything"})", std::nullopt},
      {get, 404, R"({"Code":"NoSuchKey"})", "NoSuchKey"}};
  for (const Exchange& row : rows) {
    INFO(row.status << ' ' << row.body);
    http::Response response{
        .status = row.status, .headers = {{"X-Tos-Request-Id", "r"}}, .body = row.body};
    const Reply reply = open_reply(row.call, response);
    REQUIRE(reply.failure.has_value() == row.code.has_value());
    if (reply.failure) {
      CHECK(reply.failure->code == *row.code);
      CHECK(reply.result.is_null() == (row.code != partial_result_code));
    }
  }
}

TEST_CASE("volc: an upload that arrives damaged is a failure worth retrying") {
  const Call put{.service = Service::Objects, .object = {.method = "PUT", .checksum = "1"}};
  http::Response response{.status = 200,
                          .headers = {{"x-tos-request-id", "r"}, {"x-tos-hash-crc64ecma", "1"}}};
  CHECK_FALSE(open_reply(put, response).failure);
  response.headers.back().value = "2";
  CHECK(is_safe_to_retry(put, open_reply(put, response).failure.value()));
}

}  // namespace ml_task::volc
