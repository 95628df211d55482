// No GPU is left running, and none is started, once the user has asked for an end.

#include <fmt/core.h>

#include <algorithm>
#include <csignal>

#include "tests/support/sweeps.hpp"
#include "util/interrupt.hpp"

namespace ml_task::test {
namespace {

const Strings guarded_submit{"submit", "-c", "task.yaml", "--wait", "--cancel-on-exit"};

/// The actions in the server's trace, from that place on.
Strings actions_from(const MockServer& server, std::size_t first) {
  const std::vector<Json> exchanges = server.exchanges();
  Strings actions;
  for (std::size_t i = first; i < exchanges.size(); ++i) {
    actions.push_back(exchanges[i]["Action"]);
  }
  return actions;
}

bool has_no_live_task(User& user) {
  return user.run({"list", "-o", "json"}).json().empty();
}

}  // namespace

TEST_CASE("no create starts after a signal and those that were out are cancelled") {
  Sweeper user(endless_tasks +
               std::string("Faults: [{Action: CreateJob, Kind: Delay, Delay: 5s}]"));
  user.environment["ML_TASK_SETTLE"] = "1h";  // a create left in doubt would hold the command up
  user.write(".config/ml_task/config.yaml", "Profiles: {default: {MostRequests: 4}}");
  Process controller = user.start(sweep_run + Strings{"--param", "a=1..40", "--cancel-on-exit"});
  eventually("the first creates are out", [&] { return user.server.creates().size() >= 4; });
  const Result result = controller.kill_and_wait(SIGINT);
  CHECK(result.status == 130);
  CHECK_HAS(result.err, "4 trials cancelled");
  CHECK(user.server.creates().size() == 4);
  eventually("all have stopped", [&] { return has_no_live_task(user); });
  CHECK(user.status()["Pending"] == 36);
}

TEST_CASE("a sweep that cannot cancel its trials on exit says that they may still run") {
  Sweeper user(endless_tasks + std::string("Faults: [{Action: StopJob, Kind: Deny}]"));
  Process controller = user.start(sweep_run + Strings{"--param", "a=1,2", "--cancel-on-exit"});
  eventually("they run", [&] { return contains(controller.err(), "Running"); });
  const Result result = controller.kill_and_wait(SIGTERM);
  CHECK(result.status == 143);
  CHECK_HAS(result.err, "some may still run");
  CHECK_HAS(result.err, "help: ml_task sweep cancel s");
}

TEST_CASE("a signal that comes twice for one event does not cut the cancelling short") {
  User user;
  const MockServer server(
      user, endless_tasks + std::string("Faults: [{Action: GetJob, Kind: Delay, Delay: 300ms}]"));
  user.write("task.yaml", task_running("true"));
  for (const int signal : {SIGHUP, SIGTERM}) {
    Process waiter = user.start(guarded_submit);
    eventually("it waits", [&] { return contains(waiter.err(), "Running"); });
    kill(waiter.pid(), signal);
    pause_for(Duration(20));
    const Result result = waiter.kill_and_wait(signal);
    CHECK_HAS(result.err, "has been cancelled");
    user.await_status(result.task_id(), "Killed");
  }
}

TEST_CASE("a later Ctrl-C ends a command whose cancelling hangs") {
  User user;
  const MockServer server(
      user, endless_tasks + std::string("Faults: [{Action: StopJob, Kind: Delay, Delay: 1h}]"));
  user.environment["ML_TASK_REQUEST_TIMEOUT"] = "1h";
  user.write("task.yaml", task_running("true"));
  Process waiter = user.start(guarded_submit);
  eventually("it waits", [&] { return contains(waiter.err(), "Running"); });
  kill(waiter.pid(), SIGINT);
  eventually("the stop is out", [&] { return !server.requests("StopJob").empty(); });
  pause_for(Duration(1100));
  CHECK(waiter.kill_and_wait(SIGINT).status == 130);
}

TEST_CASE("--cancel-on-exit cancels a task whose id cannot be printed") {
  User user;
  const MockServer server(user, endless_tasks);
  user.write("task.yaml", task_running("true"));
  const Result result = user.shell(R"(ml_task "$@" >/dev/full)", guarded_submit);
  CHECK_EXIT(result, 1);
  CHECK_HAS(result.err, "has been cancelled");
  const std::string cancelled = user.task_ids().at(0);
  user.await_status(cancelled, "Killed");
  CHECK(user.run({"submit", "-c", "task.yaml"}).task_id() != cancelled);
}

TEST_CASE("cancelling sends every stop first and then asks little") {
  constexpr std::size_t trials = 60;
  Sweeper user(endless_tasks);
  const Strings command =
      sweep_run + Strings{"--param", fmt::format("a=1..{}", trials), "--detach"};
  const auto check_cancel = [&](const Strings& cancel) {
    const std::size_t first = user.server.exchanges().size();
    CHECK(user.run(cancel).out == "cancel success\n");
    const Strings actions = actions_from(user.server, first);
    REQUIRE(actions.size() >= trials);
    CHECK(std::count(actions.begin(), actions.begin() + trials, "StopJob") == trials);
    CHECK(actions.size() < trials + 10);
    eventually("all have stopped", [&] { return has_no_live_task(user); });
  };
  CHECK_EXIT(user.run(command), 0);
  check_cancel({"sweep", "cancel", "s"});

  Strings cancel{"cancel"};
  for (const Json& trial : user.run(command + Strings{"--retry-failed", "-o", "json"}).json()) {
    cancel.push_back(trial["Id"]);
  }
  check_cancel(cancel);
}

TEST_CASE("sweep status and sweep cancel work with a home that is full or read-only") {
  if (!has_program_or_skip("bwrap")) {
    return;
  }
  for (const char* const prefix :
       {R"(bwrap --dev-bind / / --ro-bind "$HOME" "$HOME")", "ulimit -f 0;"}) {
    CAPTURE(prefix);
    Sweeper user(endless_tasks);
    CHECK_EXIT(user.run(sweep_run + Strings{"--param", "a=1..3", "--detach"}), 0);
    user.await_status(user.task_ids().back(), "Running");
    const std::string journal = user.read(user.journal());
    const auto run = [&](const Strings& arguments) {
      return user.shell(fmt::format(R"(set -o pipefail; ({} ml_task "$@") 2>&1 | cat)", prefix),
                        arguments);
    };
    const Result status = run({"sweep", "status", "s", "-o", "json"});
    CHECK_EXIT(status, 0);
    CHECK(status.json()["Live"] == 3);
    CHECK(run({"sweep", "cancel", "s"}).out == "cancel success\n");
    eventually("all have stopped", [&] { return has_no_live_task(user); });
    CHECK(user.read(user.journal()) == journal);
  }
}

TEST_CASE("sweep status does not keep a controller out") {
  Sweeper user;
  CHECK_EXIT(user.run(sweep_run + Strings{"--param", "a=1", "--detach"}), 0);
  user.server.stop(SIGTERM);
  user.write(
      "mock/scenario.yaml",
      quick_tasks + std::string("Faults: [{Action: ListJobs, Kind: Delay, Delay: 1h, Times: 1}]"));
  user.server.start();
  const std::size_t listings = user.server.requests("ListJobs").size();
  const Process status = user.start({"sweep", "status", "s"});
  eventually("it is at work", [&] { return user.server.requests("ListJobs").size() > listings; });
  CHECK_EXIT(user.run(sweep_run + Strings{"--param", "a=1,2"}), 0);
}

TEST_CASE("keys that are renewed in their file carry a wait on and let it cancel") {
  User user;
  const MockServer server(user, endless_tasks + std::string("TokenLifetime: 4s"));
  const std::string keys =
      fmt::format("[default]\naccess_key_id = {}\nsecret_access_key = {}\n",
                  user.environment["VOLC_ACCESSKEY"], user.environment["VOLC_SECRETKEY"]);
  const std::string id = user.submit(task_running("true")).task_id();
  const Variables lasting_keys = user.environment;
  user.environment.erase("VOLC_ACCESSKEY");
  user.environment.erase("VOLC_SECRETKEY");
  user.write(".volc/credentials", keys + "session_token = 1000001/first\n");
  Process renewed = user.start({"wait", id, "--cancel-on-exit", "--log-level", "debug"});
  eventually("it waits", [&] { return contains(renewed.err(), "Running"); });
  replace_file(user.home() / ".volc/credentials", keys + "session_token = 1000001/second\n");
  eventually("its first token has expired",
             [&] { return contains(renewed.err(), "InvalidSecretToken"); });
  CHECK(renewed.kill_and_wait(SIGTERM).status == 143);

  const Result expired =
      user.shell("while ml_task list >/dev/null; do sleep 0.2; done; ml_task list");
  CHECK_EXIT(expired, 4);
  CHECK_HAS(expired.err, "get new temporary keys");
  user.environment = lasting_keys;
  user.await_status(id, "Killed");
}

TEST_CASE("a submit that waits for another with its key says so and keeps its timeout") {
  User user;
  const MockServer server(
      user, endless_tasks + std::string("Faults: [{Action: CreateJob, Kind: Delay, Delay: 1h}]"));
  user.environment["ML_TASK_REQUEST_TIMEOUT"] = "1h";
  user.write("task.yaml", task_running("true"));
  const Strings submit{"submit", "-c", "task.yaml", "--key", "k"};
  const Process first = user.start(submit);
  eventually("its create is out", [&] { return !server.creates().empty(); });
  const Result second = user.run(submit + Strings{"--wait", "--timeout", "1s"});
  CHECK_EXIT(second, 12);
  CHECK_HAS(second.err, "note: waiting for another submit with this key");
  CHECK(server.creates().size() == 1);
}

TEST_CASE("a live task in a state that we do not know is listed and cancelled") {
  for (const int newer_tasks : {0, 120}) {
    CAPTURE(newer_tasks);
    Sweeper user(
        "RenamedStates: {Running: Migrating}\nOutcomes: [{Name: odd, Forever: true}, {StartAfter: "
        "0, RunFor: 0}]");
    const std::string id =
        user.run({"submit", "-c", "task.yaml", "--var", "a=0", "-n", "odd"}).task_id();
    if (newer_tasks > 0) {
      CHECK_EXIT(user.run(sweep_run + Strings{"--param", fmt::format("a=1..{}", newer_tasks)}), 0);
    }
    user.await_status(id, "Migrating");
    CHECK(user.run({"list", "-o", "json", "--format", "Id,Status"}).json() ==
          Json::array({{{"Id", id}, {"Status", "Migrating"}}}));
    CHECK(user.run({"list", "-o", "json", "--status", "Running,Queue"}).json().empty());
    CHECK_HAS(user.run({"why", id}).out, "does not know that state");
    CHECK(user.run({"cancel", "--all"}).out == "cancel success\n");
    user.await_status(id, "Killed");
  }
}

TEST_CASE("a list of live tasks does not read through all that have ended") {
  Sweeper user;
  CHECK_EXIT(user.run(sweep_run + Strings{"--param", "a=1..320"}), 0);
  const std::size_t earlier = user.server.requests("ListJobs").size();
  CHECK(has_no_live_task(user));
  const std::vector<Json> listings = user.server.requests("ListJobs");
  CHECK(std::none_of(listings.begin() + static_cast<std::ptrdiff_t>(earlier), listings.end(),
                     [](const Json& request) { return request["PageNumber"] != 1; }));
}

}  // namespace ml_task::test
