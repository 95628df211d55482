#pragma once

#include <stdexcept>
#include <string>
#include <utility>

namespace ml_task::server {

/// A request's failure, as the platform would put it.
struct ApiError : std::runtime_error {
  ApiError(int http_status, std::string error_code, const std::string& message)
      : std::runtime_error(message), status(http_status), code(std::move(error_code)) {}

  int status;
  std::string code;
};

inline ApiError invalid_parameter(const std::string& message) {
  return {400, "InvalidParameter", message};
}

inline ApiError missing_parameter(const std::string& name) {
  return {400, "MissingParameter", "The required parameter " + name + " is missing."};
}

inline ApiError not_found(const std::string& what) {
  return {404, "ResourceNotFound", "The " + what + " does not exist."};
}

}  // namespace ml_task::server
