#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tests/support/user.hpp"

namespace ml_task::test {

inline constexpr const char* cpu_queue = "q-20240701000000-cpu01";
inline constexpr const char* gpu_queue = "q-20240701000000-gpu01";

/// A scenario's line for tasks that end at once, and another's for tasks that never do.
inline constexpr const char* quick_tasks =
    "Outcomes: [{StartAfter: 0, RunFor: 0, NumberedLines: 3}]\n";
inline constexpr const char* endless_tasks =
    "Outcomes: [{StartAfter: 0, RunFor: 0, Forever: true, Log: [started]}]\n";

/// `ml_task mock serve`, with the user's environment pointed at it.
class MockServer {
 public:
  explicit MockServer(User& user, const std::string& scenario = "", Strings options = {});

  void stop(int signal);
  /// With the state that it had.
  void start();

  /// Its trace: `Action`, `Request`, `Status` and `Reply`.
  [[nodiscard]] std::vector<Json> exchanges() const;
  /// The bodies of the requests for an action, dry runs left out.
  [[nodiscard]] std::vector<Json> requests(const std::string& action) const;
  /// Those of either API's create.
  [[nodiscard]] std::vector<Json> creates() const;

 private:
  User& user_;
  Strings options_;
  std::optional<Process> process_;
};

/// What a simulated task prints for `NumberedLines`.
std::string numbered_lines(int count);

/// A task file for one role. `more` is added at the top level.
std::string task_file(const std::string& resources, const std::string& queue,
                      const std::string& more = "");
/// A small one, for the CPU queue.
std::string task_running(const std::string& command, const std::string& more = "");

}  // namespace ml_task::test
