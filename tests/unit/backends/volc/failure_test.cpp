#include "backends/volc/failure.hpp"

#include "tests/support/user.hpp"

namespace ml_task::volc {

TEST_CASE("volc: each of the gateway's errors has its kind and its hint") {
  struct Meaning {
    int status;
    std::string code;
    ErrorKind kind;
    std::string hint;
  };
  using enum ErrorKind;
  const std::vector<Meaning> rows{
      {400, "MissingParameter", Other, "support"},
      {400, "InvalidTimestamp", Configuration, "clock"},
      {403, "RequestTimeTooSkewed", Configuration, "clock"},
      {400, "InvalidCredential", Configuration, "check the keys"},
      {401, "MissingAuthenticationToken", Configuration, "check the keys"},
      {403, "SignatureDoesNotMatch", Configuration, "check the keys"},
      {401, "InvalidSecretToken", Configuration, "session token"},
      {403, "LackPolicy", Configuration, "administrator"},
      {200, "UnauthorizedOperation", Configuration, "administrator"},
      {404, "InvalidActionOrVersion", Configuration, "administrator"},
      {404, "ResourceNotFound", NotFound, "region"},
      {404, "ServiceNotFound", Other, "region"},
      {200, "FlowLimitExceeded", Unavailable, "too many requests"},
      {429, "", Unavailable, "too many requests"},
      {200, "InternalError", Unavailable, "later"},
      {500, "ResourceNotFound", Unavailable, "later"},
      {403, "", Unavailable, "proxy"}};
  for (const Meaning& row : rows) {
    INFO(row.status << ' ' << row.code);
    const Failure failure{.http_status = row.status, .code = row.code};
    CHECK(failure.to_error().kind() == row.kind);
    CHECK_HAS(failure.to_error().hint(), row.hint);
    CHECK(failure.is_other_refusal() == (row.kind == Other));
    CHECK(failure.is_denial() == (row.hint == "administrator"));
    CHECK(failure.is_transient() == (row.kind == Unavailable));
  }
}

TEST_CASE("volc: new keys are tried after a refusal that they could explain") {
  CHECK(Failure{.http_status = 401, .code = "InvalidSecretToken"}.may_be_about_keys());
  CHECK(Failure{.http_status = 403, .code = "AccessDenied"}.may_be_about_keys());
  CHECK_FALSE(Failure{.http_status = 400, .code = "InvalidParameter"}.may_be_about_keys());
  // A create is sent again with the new keys, so a proxy's page must not count.
  CHECK_FALSE(Failure{.http_status = 401}.may_be_about_keys());
}

TEST_CASE("volc: a failure is described on one line with the masked message") {
  Failure failure{.action = "GetJob", .http_status = 400, .message = "a\nhunter2"};
  CHECK(failure.describe() == "GetJob failed: a hunter2 (HTTP 400)");
  failure.code = "Bad";
  failure.request_id = "r-1";
  failure.masked_message = "a\n***";
  CHECK(failure.describe() == "GetJob failed: a *** (Bad, HTTP 400, request id r-1)");
}

}  // namespace ml_task::volc
