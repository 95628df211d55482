#pragma once

#include <string>

#include "util/environment.hpp"

namespace ml_task::server {

/// What a task that runs on this machine takes from whoever submitted it. The server outlives the
/// shell that started it, so its own PATH would be some earlier shell's.
struct HostOptions {
  static constexpr const char* header = "X-Ml-Task-Host";

  Variables environment;
  bool use_host_paths = false;

  /// Keeps the few variables that say who the user is, and where programs and libraries are.
  static HostOptions of(const Variables& whole_environment, bool use_host_paths);
  static HostOptions decode(const std::string& text);
  [[nodiscard]] std::string encode() const;
};

}  // namespace ml_task::server
