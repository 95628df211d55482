#pragma once

#include "tests/support/mock_server.hpp"

// What the tests of sweeps share.

namespace ml_task::test {

/// The command that runs the sweep `s` of task.yaml.
inline const Strings sweep_run{"sweep", "run", "-c", "task.yaml", "--name", "s"};

/// A user with a server, and a task that uses the parameter `a`.
struct Sweeper : User {
  explicit Sweeper(const std::string& scenario = quick_tasks, const Strings& options = {});

  /// Each trial's parameters, as a dry run gives them.
  std::string points(const Strings& options);
  Json status() { return run({"sweep", "status", "s", "-o", "json"}).json(); }
  /// The journal's path.
  std::string journal();

  MockServer server;
};

}  // namespace ml_task::test
