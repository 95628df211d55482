#pragma once

#include <string>

#include "util/files.hpp"

namespace ml_task {

/// An IAM role, for which the identity service gives temporary keys.
struct AssumedRole {
  std::string trn;
  Path token_file;  ///< It holds an OIDC token. If it is empty, access keys prove who asks.
  std::string session_name;
  std::string policy;    ///< If set, it narrows the role's rights.
  std::string endpoint;  ///< If set, it is asked in place of the identity service.
};

}  // namespace ml_task
