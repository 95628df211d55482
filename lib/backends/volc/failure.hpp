#pragma once

#include <optional>
#include <string>

#include "http/message.hpp"
#include "util/error.hpp"

namespace ml_task::volc {

/// The code that we give a log search whose `ResultStatus` is not `complete`.
inline constexpr const char* partial_result_code = "PartialResult";

/// Why a call did not succeed.
struct Failure {
  std::string action;
  std::optional<http::TransportFailure> transport;  ///< if set, those below are empty
  int http_status = 0;
  std::string code;  ///< empty if the reply was not the platform's
  std::string message;
  std::string request_id;
  std::optional<std::string> masked_message;  ///< what is shown, if the message may hold secrets

  [[nodiscard]] bool is_throttling() const;
  /// The platform understood the request, and said no.
  [[nodiscard]] bool is_refusal() const;
  /// Whether the platform may have carried the request out all the same.
  [[nodiscard]] bool may_have_acted() const;
  [[nodiscard]] bool is_transient() const;
  /// The time of the signature is too far from the server's.
  [[nodiscard]] bool is_about_time() const;
  /// Whether other keys might have been accepted.
  [[nodiscard]] bool may_be_about_keys() const;
  /// The keys are good, but the action is not open to them.
  [[nodiscard]] bool is_denial() const;
  [[nodiscard]] bool is_not_found() const;
  [[nodiscard]] bool is_allowlist_refusal() const;

  /// The cause, with the request id.
  [[nodiscard]] std::string describe() const;
  /// As describe(), with a kind and the next step.
  [[nodiscard]] Error to_error() const;
};

}  // namespace ml_task::volc
