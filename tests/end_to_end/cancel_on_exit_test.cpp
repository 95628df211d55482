// --cancel-on-exit stops every task in the seconds that CI allows, whatever else is slow.

#include <algorithm>
#include <csignal>

#include "tests/support/sweeps.hpp"

namespace ml_task::test {
namespace {

/// Starts the server again with tasks that never end, and with these faults.
void set_faults(Sweeper& user, const std::string& faults) {
  user.server.stop(SIGTERM);
  user.write("mock/scenario.yaml", endless_tasks + faults);
  user.server.start();
}

void await_stops(const Sweeper& user, std::size_t count) {
  eventually("the stops are out", [&] { return user.server.requests("StopJob").size() >= count; });
}

}  // namespace

TEST_CASE("a wait stops its task without asking about it first") {
  Sweeper user(endless_tasks + std::string("Faults: [{Action: GetJob, Kind: Delay, Delay: 1h}]"));
  user.environment["ML_TASK_REQUEST_TIMEOUT"] = "1h";
  const Process waiter =
      user.start({"submit", "-c", "task.yaml", "--var", "a=1", "--wait", "--cancel-on-exit"});
  eventually("it asks", [&] { return !user.server.requests("GetJob").empty(); });
  kill(waiter.pid(), SIGTERM);
  await_stops(user, 1);
  CHECK(user.server.requests("StopJob").front()["Id"] == user.task_ids().at(0));
}

TEST_CASE("a wait stops the retries that it has gone on to before it asks anything") {
  Sweeper user(
      "Outcomes: [{Tries: 1, StartAfter: 0, RunFor: 0, ExitCode: 1}, {StartAfter: 0, Forever: "
      "true}]");
  user.write("task.yaml", task_running("echo ${a}",
                                       "RetryOptions: {EnableRetry: true, MaxRetryTimes: 1, "
                                       "IntervalSeconds: 0, PolicySets: [Failed]}"));
  Strings wait{"wait", "--cancel-on-exit"};
  for (const Json& trial :
       user.run(sweep_run + Strings{"--param", "a=1..6", "--detach", "-o", "json"}).json()) {
    wait.push_back(trial["Id"]);
  }
  Process waiter = user.start(wait);
  eventually("it follows every retry", [&] {
    return split(replace_all(waiter.err(), "carries on as", "\1"), '\1').size() == 7;
  });
  CHECK(waiter.kill_and_wait(SIGTERM).status == 143);
  const std::vector<Json> exchanges = user.server.exchanges();
  auto exchange = std::ranges::find(
      exchanges, "StopJob", [](const Json& one) { return one["Action"].get<std::string>(); });
  for (int stops = 0; stops < 6; ++stops, ++exchange) {
    REQUIRE(exchange != exchanges.end());
    CHECK((*exchange)["Action"] == "StopJob");
    CHECK((*exchange)["Status"] == 200);
  }
}

TEST_CASE("a create that hangs does not hold up a sweep's stops") {
  Sweeper user(endless_tasks +
               std::string("Faults: [{Action: CreateJob, Kind: Delay, Delay: 1h, Times: 1}]"));
  user.environment["ML_TASK_REQUEST_TIMEOUT"] = "1h";
  Process controller = user.start(sweep_run + Strings{"--param", "a=1..8", "--cancel-on-exit"});
  eventually("the creates are out", [&] { return user.server.creates().size() == 8; });
  kill(controller.pid(), SIGTERM);
  await_stops(user, 8);
  CHECK(controller.wait().status == 143);
}

TEST_CASE("a signal while a sweep resumes cancels the earlier run's trials") {
  Sweeper user(endless_tasks);
  const Strings command = sweep_run + Strings{"--param", "a=1..3"};
  CHECK_EXIT(user.run(command + Strings{"--detach"}), 0);
  set_faults(user, "Faults: [{Action: ListJobs, Kind: Delay, Delay: 1h, Times: 1}]");
  const std::size_t listings = user.server.requests("ListJobs").size();
  Process controller = user.start(command + Strings{"--cancel-on-exit"});
  eventually("it resumes", [&] { return user.server.requests("ListJobs").size() > listings; });
  CHECK_HAS(controller.kill_and_wait(SIGTERM).err, "3 trials cancelled");
}

TEST_CASE("a task whose reply was lost is found and cancelled after a signal") {
  Sweeper user(endless_tasks +
               std::string("ListingLag: 3s\nFaults: [{Action: CreateJob, Kind: LoseReply}]"));
  user.environment["ML_TASK_SETTLE"] = "1m";
  Process waiter =
      user.start({"submit", "-c", "task.yaml", "--var", "a=1", "--wait", "--cancel-on-exit"});
  eventually("it looks", [&] { return contains(waiter.err(), "looking for the task"); });
  const Result result = waiter.kill_and_wait(SIGTERM);
  CHECK(result.status == 143);
  user.await_status(result.task_id(), "Killed");
}

TEST_CASE("sweep cancel stops the tasks of a sweep that was run again from another home") {
  Sweeper user;
  const Strings command = sweep_run + Strings{"--param", "a=1..3"};
  CHECK_EXIT(user.run(command), 0);
  CHECK_EXIT(user.run(Strings{"delete"} + user.task_ids()), 0);
  set_faults(user, "");
  CHECK_EXIT(user.shell(R"(XDG_STATE_HOME=$HOME/other ml_task "$@" --detach)", command), 0);
  CHECK(user.status()["Live"] == 3);
  CHECK_EXIT(user.run({"sweep", "cancel", "s"}), 0);
  eventually("they are killed", [&] { return user.status()["Killed"] == 3; });
}

}  // namespace ml_task::test
