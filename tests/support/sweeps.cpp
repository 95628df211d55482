#include "tests/support/sweeps.hpp"

namespace ml_task::test {

Sweeper::Sweeper(const std::string& scenario, const Strings& options)
    : server(*this, scenario, options) {
  environment["ML_TASK_SETTLE"] = "300ms";
  write("task.yaml", task_running("echo ${a}"));
}

std::string Sweeper::points(const Strings& options) {
  Strings found;
  const Json plan = run(sweep_run + options + Strings{"--dry-run", "-o", "json"}).json();
  for (const Json& trial : plan["Trials"]) {
    found.push_back(trial["Parameters"].dump());
  }
  return replace_all(join(found, " "), "\"", "");
}

std::string Sweeper::journal() {
  return std::string(trim(shell("echo .local/state/ml_task/sweeps/*/s.jsonl").out));
}

}  // namespace ml_task::test
