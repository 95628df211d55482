#pragma once

#include <string>

#include "util/environment.hpp"

namespace ml_task::server {

/// The settings that a local task takes from the shell that submits it. They travel in a header,
/// because the server's own environment is that of whichever shell happened to start it.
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
