#pragma once

#include <functional>
#include <optional>
#include <string>

#include "server/simulation/scenario.hpp"
#include "server/state_directory.hpp"

// Runs the built-in server.

namespace ml_task::server {

struct ServerOptions {
  StateDirectory directory;
  Scenario scenario;
  std::optional<int> port;  ///< if absent, the last port if it is free, or else any
  bool execute = false;     ///< whether jobs run their real commands
  std::optional<Path> trace_file;
  /// Set only for the local profile's server. That server accepts jobs for any queue, exits quietly
  /// if another is running, and exits after this long with no client and nothing to run.
  std::optional<Duration> on_demand_idle;

  std::function<void(const ServerInfo&)> on_ready;
  /// Called for a failure that the server will retry, such as a full disk.
  std::function<void(const std::string&)> on_warning;
};

/// Serves until SIGINT, SIGTERM or SIGHUP. Tasks that are running carry on without it.
void serve(const ServerOptions& options);

}  // namespace ml_task::server
