#pragma once

#include <functional>
#include <optional>
#include <string>

#include "server/simulation/scenario.hpp"
#include "server/state_directory.hpp"

namespace ml_task::server {

struct ServerOptions {
  StateDirectory directory;
  Scenario scenario;
  std::optional<int> port;  ///< absent: the last one if it is free, else any
  bool execute = false;
  std::optional<Path> trace_file;
  /// Set for the server of the local profile: it takes jobs for any queue, gives way to a server
  /// that is already running, and leaves after this long with no client and nothing to run.
  std::optional<Duration> on_demand_idle;

  std::function<void(const ServerInfo&)> on_ready;
  /// For a failure that the server will try again, such as a full disk.
  std::function<void(const std::string&)> on_trouble;
};

/// Serves until SIGINT, SIGTERM or SIGHUP. Tasks that are running carry on without it.
void serve(const ServerOptions& options);

}  // namespace ml_task::server
