#pragma once

#include <curl/curl.h>

#include <array>
#include <memory>

#include "http/message.hpp"
#include "http/proxy.hpp"
#include "http/trust.hpp"
#include "util/time.hpp"

namespace ml_task::http {

/// Holds one request as a libcurl handle, and collects its reply. Only Client uses it.
class Transfer {
 public:
  Transfer(Request request, TrustStore trust, std::optional<Proxy> proxy);
  Transfer(const Transfer&) = delete;
  Transfer& operator=(const Transfer&) = delete;

  [[nodiscard]] CURL* handle() const { return handle_.get(); }
  /// Returns whether dropping it now would leave the caller unsure what the server did.
  [[nodiscard]] bool must_finish() const { return request_.at_most_once && connected_; }
  /// Returns the reply, or why there is none. `result` is how libcurl says the transfer ended.
  Response finish(CURLcode result);

 private:
  template <typename Value>
  void set(CURLoption option, Value value);
  void set_request();
  void set_headers();
  void set_timeouts();
  void set_connection();
  void set_callbacks();
  [[nodiscard]] std::string failure_cause(CURLcode result) const;
  [[nodiscard]] std::string failure_hint(CURLcode result) const;

  Request request_;
  TrustStore trust_;
  std::optional<Proxy> proxy_;
  Response response_;
  bool connected_ = false;  ///< set just before the first byte of the request goes out
  std::array<char, CURL_ERROR_SIZE> error_text_{};
  std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers_{nullptr,
                                                                       curl_slist_free_all};
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> handle_{curl_easy_init(), curl_easy_cleanup};
};

}  // namespace ml_task::http
