#include "backends/volc/envelope.hpp"

#include <fmt/core.h>

#include "http/signing.hpp"
#include "util/digest.hpp"

namespace ml_task::volc {
namespace {

constexpr int first_not_success = 300;

void address_to_gateway(const Call& call, const Connection& to, http::Request& request) {
  const bool is_identity = call.service == Service::Identity;
  request.endpoint = is_identity ? to.identity_service : to.api;
  request.path = request.endpoint.base_path + '/';
  const char* const version = call.service == Service::Platform ? "2024-07-01" : "2021-10-01";
  request.query = {{"Action", call.action}, {"Version", is_identity ? "2018-01-01" : version}};
  http::sign(request, to.keys, {to.region, is_identity ? "sts" : "ml_platform"}, now());
}

void address_to_logs(const Call& call, const Connection& to, http::Request& request) {
  request.endpoint = to.log_service;
  request.path = request.endpoint.base_path + '/' + call.action;
  request.headers.push_back({"x-tls-apiversion", "0.3.0"});
  if (call.query.empty()) {
    request.headers.push_back({"Content-MD5", md5_hex(request.body)});
  } else {
    request.method = "GET";
    request.body.clear();
  }
  http::sign(request, to.keys, {to.region, "TLS"}, now());
}

void address_to_objects(const Call& call, const Connection& to, http::Request& request) {
  const ObjectCall& object = call.object;
  request.endpoint = to.object_service;
  request.method = object.method;
  request.path = request.endpoint.base_path + '/';
  if (to.has_bucket_in_path) {
    request.path += object.bucket + (object.key.empty() ? "" : "/");
  } else if (!object.bucket.empty()) {
    request.endpoint.authority.insert(0, object.bucket + '.');
  }
  request.path += object.key;
  if (call.body.empty()) {
    request.body.clear();
    request.headers.back().value = "application/octet-stream";
  }
  request.borrowed_body = object.bytes;
  request.is_bulk = true;
  request.headers.insert(request.headers.end(), object.headers.begin(), object.headers.end());
  request.headers.push_back({"x-tos-content-sha256", sha256_hex(request.content())});
  http::sign(request, to.keys, {to.region, http::object_service}, now());
}

Failure failure_in(const Call& call, const http::Response& response, JsonView body) {
  const JsonView metadata = body["ResponseMetadata"];
  Failure failure{
      .action = call.action,
      .http_status = response.status,
      .code = metadata["Error"]["Code"].text() + body["ErrorCode"].text() + body["Code"].text(),
      .message = metadata["Error"]["Message"].text() + body["ErrorMessage"].text() +
                 body["Message"].text(),
      .request_id = metadata["RequestId"].text() +
                    http::header_value(response.headers, "x-tls-requestid") +
                    http::header_value(response.headers, "x-tos-request-id")};
  if (const std::string status = body["ResultStatus"].text();
      call.service == Service::Logs && failure.code.empty() && !status.empty() &&
      status != "complete") {
    failure.code = partial_result_code;
    failure.message = fmt::format("the result's status is `{}`, so rows may be missing", status);
  }
  // Only object storage puts its code at the top; elsewhere that would be some proxy's.
  if (call.service != Service::Objects && body["Code"].is_set()) {
    failure.code.clear();
  }
  if (call.object.method == "HEAD" && (response.status == 403 || response.status == 404)) {
    failure.code = response.status == 404 ? "NotFound" : "AccessDenied";
    failure.message = response.status == 404 ? "it does not exist" : "access is denied";
  }
  // The reply to a HEAD has no body, so only its status says that the keys have expired.
  if (call.object.method == "HEAD" && response.status == 401) {
    failure.code = "Unauthorized";
    failure.message = "the keys are not accepted";
  }
  return failure;
}

bool is_well_formed(const Call& call, const http::Response& response, JsonView body) {
  switch (call.service) {
    case Service::Logs:
      return body[call.query.empty() ? "ListOver" : "Total"].is_set();
    case Service::Objects:
      return !http::header_value(response.headers, "x-tos-request-id").empty();
    default:
      return body["ResponseMetadata"].is_set() && !body["ResponseMetadata"]["Error"].has_content();
  }
}

}  // namespace

http::Request make_request(const Call& call, const Connection& connection) {
  http::Request request{.query = call.query,
                        .headers = connection.extra_headers,
                        .body = to_compact_json(call.body),
                        .at_most_once = call.at_most_once};
  request.headers.push_back({"Content-Type", "application/json"});
  if (call.service == Service::Logs) {
    address_to_logs(call, connection, request);
  } else if (call.service == Service::Objects) {
    address_to_objects(call, connection, request);
  } else {
    address_to_gateway(call, connection, request);
  }
  return request;
}

Reply open_reply(const Call& call, http::Response& response) {
  if (response.failure) {
    return {.failure = Failure{.action = call.action, .transport = response.failure}};
  }
  const bool is_success = response.status >= 200 && response.status < first_not_success;
  const bool holds_object = is_success && call.object.method == "GET" && !call.object.key.empty();
  Json body = holds_object ? Json() : parse_json(response.body).value_or(Json());
  Failure failure = failure_in(call, response, JsonView(body));
  const std::string checksum = http::header_value(response.headers, "x-tos-hash-crc64ecma");
  if (failure.code.empty() && (!is_success || !is_well_formed(call, response, JsonView(body)))) {
    failure.message = "the reply is not one of the platform's";
  } else if (failure.code.empty() && !checksum.empty() && !call.object.checksum.empty() &&
             checksum != call.object.checksum) {
    failure.code = "ChecksumMismatch";
    failure.message = "what arrived is not what was sent";
  } else if (failure.code.empty()) {
    const bool has_envelope = call.service != Service::Logs && call.service != Service::Objects;
    return {.result = has_envelope ? std::move(body["Result"]) : std::move(body),
            .headers = response.headers,
            .bytes = holds_object ? std::move(response.body) : ""};
  }
  const bool is_partial = failure.code == partial_result_code;
  return {.result = is_partial ? std::move(body) : Json(),
          .failure = std::move(failure),
          .headers = response.headers};
}

}  // namespace ml_task::volc
