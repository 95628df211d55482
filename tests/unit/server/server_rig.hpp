#pragma once

#include <optional>
#include <string>

#include "server/api/gateway.hpp"
#include "server/api/routes.hpp"
#include "server/state_directory.hpp"
#include "tests/support/fake_clock.hpp"
#include "tests/support/user.hpp"

// Runs the built-in server inside the test, on a fake clock, with no socket and no process.

namespace ml_task::test {

/// Has the flavors `gpu1`, `gpu4` and `gpu8`, and the queue `q-1` with a quota of 8 GPUs. A job
/// starts 1 second after it gets its quota, and succeeds 10 seconds later.
server::Scenario eight_gpu_scenario();

/// Returns a CreateJob request for one instance in `q-1`, with `patch` merged into it. The patch is
/// JSON in which `'` stands for `"`. A null in it removes a member.
Json create_job_request(const std::string& flavor = "gpu1", const std::string& patch = "{}");

/// Parses JSON in which `'` stands for `"`.
Json quoted_json(const std::string& text);

class ServerRig {
 public:
  explicit ServerRig(server::Scenario given = eight_gpu_scenario());

  /// Signs the request for `service`, and hands it to the gateway.
  server::Answer send(http::Request request, const std::string& service);
  server::Answer send_action(const std::string& action, const Json& body);
  /// Returns the result of an action that must succeed.
  Json call(const std::string& action, const Json& body);
  /// Returns the action's error as `CODE: MESSAGE`, or an empty string if it succeeds.
  std::string refusal(const std::string& action, const Json& body);

  /// Creates a job, and returns its id.
  std::string submit(const std::string& flavor = "gpu1", const std::string& patch = "{}");
  /// Lets the scheduler act at once, and then after each second.
  void run(int seconds);
  /// Forgets all that is not in the store, as a killed server does.
  void restart();

  server::JobRecord job(const std::string& id);
  /// Returns the jobs' states, with spaces between them.
  std::string states(const Strings& ids);

  FakeClock clock;
  User user;
  server::Scenario scenario;
  server::StateDirectory directory{user.home()};
  server::Store store{Path()};
  AccessKeys keys{.id = "id", .secret = "secret"};  ///< the client's, which a test may change
  std::string api_version = "2024-07-01";

 private:
  std::optional<server::Scheduler> scheduler_;
  std::optional<server::Platform> platform_;
  std::optional<server::Gateway> gateway_;
};

}  // namespace ml_task::test
