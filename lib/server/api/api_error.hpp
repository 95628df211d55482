#pragma once

#include <stdexcept>
#include <string>
#include <utility>

// Declares the errors with which the server answers a request.

namespace ml_task::server {

/// A request's failure, with the status, code and message that the platform would give.
struct ApiError : std::runtime_error {
  ApiError(int http_status, std::string error_code, const std::string& message)
      : std::runtime_error(message), status(http_status), code(std::move(error_code)) {}

  int status;
  std::string code;
};

inline ApiError invalid_parameter(const std::string& message) {
  return {400, "InvalidParameter", message};
}

/// Throws an error that names the parameter, unless it `is_valid`.
inline void require_valid(bool is_valid, const std::string& parameter) {
  if (!is_valid) {
    throw invalid_parameter("A parameter specified in the request is not valid: " + parameter);
  }
}

inline ApiError missing_parameter(const std::string& name) {
  return {400, "MissingParameter", "The required parameter " + name + " is missing."};
}

inline ApiError not_found(const std::string& what) {
  return {404, "ResourceNotFound", "The " + what + " does not exist."};
}

}  // namespace ml_task::server
