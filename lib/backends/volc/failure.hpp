#pragma once

#include <optional>
#include <string>

#include "http/message.hpp"
#include "util/error.hpp"

// Classifies failed calls, to decide whether to retry one and whether its job may exist.

namespace ml_task::volc {

/// The code that we give a log search whose `ResultStatus` is not `complete`.
inline constexpr const char* partial_result_code = "PartialResult";

/// Why a call did not succeed.
struct Failure {
  std::string action;
  /// It is set if no complete reply came. The members below are then empty.
  std::optional<http::TransportFailure> transport;
  int http_status = 0;
  std::string code;  ///< empty if the reply was not the platform's
  std::string message;
  std::string request_id;
  std::optional<std::string> masked_message;  ///< what is shown, if the message may hold secrets

  /// The account is sending too many requests, and this one was not carried out.
  [[nodiscard]] bool is_throttling() const;
  /// The platform understood the request, and said no.
  [[nodiscard]] bool is_refusal() const;
  /// The platform may have carried the request out in spite of the failure.
  [[nodiscard]] bool may_have_acted() const;
  /// The same request might succeed later.
  [[nodiscard]] bool is_transient() const;
  /// The time of the signature is too far from the server's.
  [[nodiscard]] bool is_about_time() const;
  /// The platform does not accept the keys or the signature.
  [[nodiscard]] bool is_about_keys() const;
  /// Other keys might have been accepted.
  [[nodiscard]] bool may_be_about_keys() const;
  /// The keys are good, but they lack the permission for this action.
  [[nodiscard]] bool is_denial() const;
  [[nodiscard]] bool is_not_found() const;
  /// For a call whose only argument is an id: nothing has that id, or it is malformed.
  [[nodiscard]] bool is_unknown_id() const;
  /// It is a refusal, but not because of the keys, a permission or something that does not exist.
  [[nodiscard]] bool is_other_refusal() const;
  /// The account may not use flexible resources.
  [[nodiscard]] bool is_allowlist_refusal() const;

  /// Returns the cause for a message, with the request id.
  [[nodiscard]] std::string describe() const;
  /// Returns an Error with that cause, its kind, and a hint.
  [[nodiscard]] Error to_error() const;
};

}  // namespace ml_task::volc
