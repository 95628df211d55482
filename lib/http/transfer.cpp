#include "http/transfer.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "util/error.hpp"
#include "util/interrupt.hpp"
#include "util/text.hpp"
#include "util/version.hpp"

namespace ml_task::http {
namespace {

constexpr Duration longest_connect{10'000};
constexpr std::size_t largest_reply = std::size_t{256} << 20U;

std::size_t receive_body(char* data, std::size_t /*one*/, std::size_t size, void* target) {
  std::string& body = static_cast<Response*>(target)->body;
  body.append(data, size);
  return body.size() > largest_reply ? 0 : size;
}

std::size_t receive_header(char* data, std::size_t /*one*/, std::size_t size, void* target) {
  const std::string_view line(data, size);
  if (const std::size_t colon = line.find(':'); colon != std::string_view::npos) {
    static_cast<Response*>(target)->headers.push_back(
        {std::string(line.substr(0, colon)), std::string(trim(line.substr(colon + 1)))});
  }
  return size;
}

int note_connected(void* connected, char* /*peer*/, char* /*local*/, int /*peer_port*/,
                   int /*local_port*/) {
  if (is_interrupted()) {
    return CURL_PREREQFUNC_ABORT;  // nothing may go out after a signal
  }
  *static_cast<bool*>(connected) = true;
  return CURL_PREREQFUNC_OK;
}

}  // namespace

template <typename Value>
void Transfer::set(CURLoption option, Value value) {
  if (const CURLcode result = curl_easy_setopt(handle(), option, value); result != CURLE_OK) {
    throw Error(ErrorKind::Other,
                fmt::format("libcurl refuses option {}: {}", static_cast<int>(option),
                            curl_easy_strerror(result)));
  }
}

Transfer::Transfer(Request request, TrustStore trust, std::optional<Proxy> proxy)
    : request_(std::move(request)), trust_(std::move(trust)), proxy_(std::move(proxy)) {
  const Duration timeout = request_.timeout;
  set_request();
  set_callbacks();
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_HTTP_VERSION, long{CURL_HTTP_VERSION_1_1});
  if (request_.is_bulk) {
    set(CURLOPT_LOW_SPEED_LIMIT, 1L);
    set(CURLOPT_LOW_SPEED_TIME, long{std::chrono::ceil<std::chrono::seconds>(timeout).count()});
  } else {
    set(CURLOPT_TIMEOUT_MS, long{timeout.count()});
  }
  set(CURLOPT_CONNECTTIMEOUT_MS, long{std::min(timeout, longest_connect).count()});
  set(CURLOPT_FRESH_CONNECT, request_.at_most_once ? 1L : 0L);
  set(CURLOPT_SSLVERSION, long{CURL_SSLVERSION_TLSv1_2});
  set(CURLOPT_CAINFO, trust_.bundle.empty() ? nullptr : trust_.bundle.c_str());
  set(CURLOPT_CAPATH, trust_.directory.empty() ? nullptr : trust_.directory.c_str());
  // The choice is ours alone, so that an error can name the proxy that was used.
  set(CURLOPT_PROXY, proxy_ ? proxy_->url.c_str() : "");
  set(CURLOPT_NOPROXY, "");
}

void Transfer::set_request() {
  const Endpoint origin{.secure = request_.endpoint.secure,
                        .authority = request_.endpoint.authority};
  const std::string query = request_.query.empty() ? "" : "?" + canonical_query(request_.query);
  set(CURLOPT_URL, (origin.url() + canonical_path(request_.path) + query).c_str());
  set(CURLOPT_USERAGENT, fmt::format("ml_task/{}", program_version()).c_str());
  set(CURLOPT_CUSTOMREQUEST, request_.method.c_str());
  if (request_.method == "POST" || request_.method == "PUT") {
    set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request_.content().size()));
    // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the size is given above
    set(CURLOPT_POSTFIELDS, request_.content().data());
  } else if (request_.method == "HEAD") {
    set(CURLOPT_NOBODY, 1L);
  }
  headers_.reset(curl_slist_append(nullptr, "Expect:"));  // no waiting for "100 Continue"
  for (const Field& header : request_.headers) {
    if (header.value.find_first_of("\r\n") != std::string::npos) {
      throw Error(ErrorKind::Configuration,
                  fmt::format("the {} header would hold a line break", header.name),
                  "check the access key, the session token and the region for stray characters");
    }
    curl_slist_append(headers_.get(), fmt::format("{}: {}", header.name, header.value).c_str());
  }
  set(CURLOPT_HTTPHEADER, headers_.get());
}

void Transfer::set_callbacks() {
  set(CURLOPT_ERRORBUFFER, error_text_.data());
  set(CURLOPT_WRITEFUNCTION, receive_body);
  set(CURLOPT_WRITEDATA, &response_);
  set(CURLOPT_HEADERFUNCTION, receive_header);
  set(CURLOPT_HEADERDATA, &response_);
  set(CURLOPT_PREREQFUNCTION, note_connected);
  set(CURLOPT_PREREQDATA, &connected_);
}

Response Transfer::finish(CURLcode result) {
  if (result != CURLE_OK) {
    return {.failure = explain(result)};
  }
  long status = 0;
  curl_easy_getinfo(handle(), CURLINFO_RESPONSE_CODE, &status);
  response_.status = static_cast<int>(status);
  return std::move(response_);
}

TransportFailure Transfer::explain(CURLcode result) const {
  TransportFailure failure{
      .cause = fmt::format("{} {}{}: {}", connected_ ? "no complete reply from" : "cannot reach",
                           request_.endpoint.url(), proxy_ ? " through " + proxy_->describe() : "",
                           error_text_[0] == '\0' || result == CURLE_COULDNT_RESOLVE_PROXY
                               ? curl_easy_strerror(result)
                               : error_text_.data()),
      .hint = request_.endpoint.is_loopback()
                  ? "check that the server is running, and ML_TASK_ENDPOINT"
                  : "check the network and the endpoint, then try again",
      .maybe_sent = connected_};
  if (result == CURLE_ABORTED_BY_CALLBACK) {
    failure.cause = "it was interrupted";
  }
  if (proxy_) {
    failure.hint = "check that proxy; to go round it, set no_proxy=.volcengineapi.com,.volces.com";
  }
  if (result == CURLE_PEER_FAILED_VERIFICATION || result == CURLE_SSL_CACERT_BADFILE) {
    const Path& trusted = trust_.bundle.empty() ? trust_.directory : trust_.bundle;
    failure.transient = false;
    failure.hint = trusted.empty()
                       ? "no trusted certificates were found; install the ca-certificates package, "
                         "or set SSL_CERT_FILE to a bundle"
                       : fmt::format(
                             "certificates were checked against {}; if the server or a "
                             "proxy uses a private CA, set SSL_CERT_FILE to its certificate",
                             trusted.native());
  }
  return failure;
}

}  // namespace ml_task::http
