#pragma once

#include <string>

namespace ml_task {

/// The keys that sign requests. Never print them.
struct AccessKeys {
  std::string id;
  std::string secret;
  std::string session_token;  ///< only temporary keys have one

  bool operator==(const AccessKeys&) const = default;
};

}  // namespace ml_task
