// Logs and metrics are exact, or say that they are not, when the log service is as awkward as the
// real one.

#include <fmt/core.h>

#include <csignal>

#include "tests/support/sweeps.hpp"

namespace ml_task::test {
namespace {

constexpr const char* fifty_lines = "Outcomes: [{StartAfter: 0, RunFor: 0, NumberedLines: 50}]\n";
/// Trial 1 leads until its last line, and trial 2 wins by that.
constexpr const char* late_winner = R"(
Outcomes:
  - {Name: a-1, StartAfter: 0, RunFor: 0.5, Log: [acc=0.8, acc=0.7]}
  - {Name: a-2, StartAfter: 0, RunFor: 0.5, Log: [acc=0.1, acc=0.9]}
)";
const Strings measured = sweep_run + Strings{"--param", "a=1,2", "--metric", "acc", "-o", "json"};

}  // namespace

TEST_CASE("a search that comes back partial is tried again") {
  for (const char* const status : {"incomplete", "time_out", "error"}) {
    User user;
    const MockServer server(
        user,
        fifty_lines +
            fmt::format("Faults: [{{Action: SearchLogs, Kind: PartialResult, Code: {}, Times: 3}}]",
                        status));
    const Result result =
        user.run({"logs", user.submit(task_running("true"), {"--wait"}).task_id()});
    CHECK_EXIT(result, 0);
    CHECK(result.out == numbered_lines(50));
  }
}

TEST_CASE("a log that stays partial is called so and is exit status 5") {
  User user;
  const MockServer server(
      user, fifty_lines + std::string("Faults: [{Action: SearchLogs, Kind: PartialResult}]"));
  const std::string id = user.submit(task_running("true"), {"--wait"}).task_id();
  std::vector<Process> readers;
  for (const Strings& options : {Strings{"-l", "all"}, {"-f"}, {}, {"--download", "saved"}}) {
    readers.push_back(user.start(Strings{"logs", id} + options));
  }
  std::vector<Result> results;
  for (Process& reader : readers) {
    CHECK_EXIT(results.emplace_back(reader.wait()), 5);
    CHECK_LACKS(results.back().err, "nothing was cancelled");
    CHECK_HAS(results.back().err, "error: the log of worker_0 of task " + id + " is partial");
  }
  CHECK(results[0].out == numbered_lines(25));
  CHECK(results[1].out == numbered_lines(25));
  CHECK(results[2].out == numbered_lines(50).substr(numbered_lines(25).size()));
  CHECK_FALSE(path_exists(user.home() / "saved" / (id + "-worker-0.log")));
}

TEST_CASE("a sweep names no winner from a partial log and the right one later") {
  Sweeper user(late_winner +
               std::string("Faults: [{Action: SearchLogs, Kind: PartialResult, After: 2}]"));
  const Result partial = user.run(measured);
  CHECK_EXIT(partial, 5);
  CHECK_HAS(partial.err,
            "no winner can be named, because the log is partial or unread for 1 trial");
  const Result best = user.run({"sweep", "results", "s", "--best"});
  CHECK_EXIT(best, 5);
  CHECK(best.out.empty());

  user.server.stop(SIGTERM);
  user.write("mock/scenario.yaml", late_winner);
  user.server.start();
  const Result whole = user.run(measured);
  CHECK_EXIT(whole, 0);
  CHECK(whole.json()[0]["Metric"] == 0.9);
  CHECK(user.server.creates().size() == 2);
}

TEST_CASE("the log service's limits are throttling under any HTTP status") {
  for (const char* const code : {"ExceedCountLimit", "ExceedQPSLimit"}) {
    for (const int status : {200, 400, 403, 500}) {
      User user;
      const MockServer server(
          user, fifty_lines + fmt::format("Faults: [{{Action: SearchLogs, Kind: Throttle, Code: "
                                          "{}, Status: {}, Times: 2}}]",
                                          code, status));
      const Result result =
          user.run({"logs", user.submit(task_running("true"), {"--wait"}).task_id()});
      CHECK_EXIT(result, 0);
      CHECK(result.out == numbered_lines(50));
    }
  }
}

TEST_CASE("a log is read past the 100000 rows at which paging ends") {
  User user;
  const MockServer server(
      user,
      "LogPagingLimit: 100000\nOutcomes: [{StartAfter: 0, RunFor: 1s, NumberedLines: 100250}]");
  // With one request at a time, the search is not cut into spans that would stay below the limit.
  user.write(".config/ml_task/config.yaml", "Profiles: {default: {MaxRequests: 1}}");
  const std::string id = user.submit(task_running("true"), {"--wait"}).task_id();
  for (const char* const lines : {"all", "200000"}) {
    const Result result = user.run({"logs", id, "-l", lines});
    CHECK_EXIT(result, 0);
    CHECK((result.out == numbered_lines(100'250)));
  }
}

TEST_CASE("more rows in one millisecond than paging can reach make a partial log") {
  User user;
  const MockServer server(
      user,
      "LogPagingLimit: 100000\nOutcomes: [{StartAfter: 0, RunFor: 0, NumberedLines: 100250}]");
  const Result result =
      user.run({"logs", user.submit(task_running("true"), {"--wait"}).task_id(), "-l", "all"});
  CHECK_EXIT(result, 5);
  CHECK_HAS(result.err, "share one millisecond");
  CHECK((result.out == numbered_lines(100'000)));
}

TEST_CASE("a search may take as long as the service allows it") {
  User user;
  const MockServer server(
      user, fifty_lines + std::string("Faults: [{Action: SearchLogs, Kind: Delay, Delay: 55s}]"));
  const Result result = user.run({"logs", user.submit(task_running("true"), {"--wait"}).task_id()});
  CHECK(result.out == numbered_lines(50));
  CHECK(server.requests("SearchLogs").size() == 1);
}

TEST_CASE("late lines are awaited by default and whatever this machine's clock says") {
  for (const int offset : {-15, 120}) {
    CAPTURE(offset);
    Sweeper user(late_winner + fmt::format("  - {{StartAfter: 0, RunFor: 1, NumberedLines: 50, "
                                           "ExitCode: 1}}\nLogLag: 3s\nClockOffset: {}",
                                           offset));
    user.environment.erase("ML_TASK_LOG_LAG");
    const Strings submit{"submit", "-c", "task.yaml", "--var", "a=0"};
    Process follower = user.start(submit + Strings{"--follow"});
    Process waiter = user.start(submit + Strings{"--wait", "-n", "waited"});
    Process reader = user.start_program({"bash", "-c", R"sh(
      id=$(ml_task submit -c task.yaml --var a=0 -n read | sed -n 's/.*task_id=//p')
      until ml_task get $id -o json | grep -q Failed; do sleep 0.1; done
      ml_task logs $id)sh"});
    const Result sweep = user.run(measured);
    CHECK_EXIT(sweep, 0);
    CHECK(sweep.json()[0]["Metric"] == 0.9);
    CHECK(follower.wait().out.ends_with("\n\n" + numbered_lines(50)));
    CHECK_HAS(waiter.wait().err, "| line 50\n");
    CHECK(reader.wait().out == numbered_lines(50));
  }
}

TEST_CASE("a timeout that runs out while only late lines are awaited keeps the task's status") {
  User user;
  const MockServer server(user, fifty_lines);
  const std::string id = user.submit(task_running("true"), {"--wait"}).task_id();
  user.environment["ML_TASK_LOG_LAG"] = "1h";
  const Result result = user.run({"logs", "-f", id, "--exit-status", "--timeout", "5s"});
  CHECK_EXIT(result, 0);
  CHECK_HAS(result.err, "its last lines may be missing");
}

TEST_CASE("a sweep goes on submitting while the log service is down") {
  Sweeper user(quick_tasks +
               std::string("Faults: [{Action: SearchLogs, Kind: ServerError, After: 1}]"));
  const Process controller = user.start(measured + Strings{"--max-concurrent", "1"});
  eventually("both trials exist", [&] { return user.server.creates().size() == 2; });
  CHECK(user.task_ids().size() == 2);
}

TEST_CASE("a retry is awaited for RetryLag by the server's clock") {
  User user;
  const MockServer server(user,
                          "ClockOffset: -600\nOutcomes: [{Tries: 1, StartAfter: 0, RunFor: 0, "
                          "ExitCode: 1}, {RunFor: 0}]");
  user.environment.erase("ML_TASK_RETRY_LAG");
  const std::string task = task_running("true",
                                        "RetryOptions: {EnableRetry: true, MaxRetryTimes: 1, "
                                        "IntervalSeconds: 2, PolicySets: [Failed]}");
  CHECK_EXIT(user.submit(task, {"--wait"}), 0);
  user.environment["ML_TASK_RETRY_LAG"] = "soon";
  const Result refused = user.submit(task);
  CHECK_EXIT(refused, 4);
  CHECK_HAS(refused.err, "`RetryLag` is `soon`");
}

TEST_CASE("a search cannot reach out of the task's log") {
  User user;
  const MockServer server(user, fifty_lines);
  const std::string id = user.submit(task_running("true"), {"--wait"}).task_id();
  const Result result = user.run({"logs", id, "-c", "a) OR (b"});
  CHECK_EXIT(result, 2);
  CHECK_HAS(result.err, "a `)` that closes nothing");
  CHECK(server.requests("SearchLogs").empty());
  CHECK(user.run({"logs", id, "-c", R"x("line 50" OR "a) OR (b")x"}).out == "line 50\n");
}

}  // namespace ml_task::test
