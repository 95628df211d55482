// The promises of docs/ci.md about logs.

#include <fmt/core.h>

#include <algorithm>

#include "tests/support/mock_server.hpp"

namespace ml_task::test {
namespace {

std::string printing(int lines, const std::string& run_for, const std::string& more = "") {
  return fmt::format("Outcomes: [{{StartAfter: 0.3, RunFor: {}, NumberedLines: {}{}}}]\n", run_for,
                     lines, more);
}

}  // namespace

TEST_CASE("a follow that is cut again and again prints exactly the log") {
  const int cuts = rounds(120, 1000);
  User user;
  const MockServer server(
      user, printing(cuts * 150, "2s") + "LogRowsPerPage: 100\n" +
                fmt::format("Faults: [{{Action: SearchLogs, Kind: CutReply, Rate: 0.45, Times: "
                            "{}}}, {{Kind: LoseReply, Rate: 0.1, After: 8}}]",
                            cuts));
  const Result result =
      user.run({"logs", "-f", user.submit(task_running("true")).task_id(), "--log-level", "debug"});
  CHECK(result.status == 0);
  CHECK((result.out == numbered_lines(cuts * 150)));
  CHECK(std::ssize(split(replace_all(result.err, "debug: SearchLogs: SearchLogs failed", "\1"),
                         '\1')) > cuts);
}

TEST_CASE("thousands of lines with one timestamp come once and in order") {
  User user;
  const MockServer server(user, printing(5000, "0", ", Forever: true") + "LogRowsPerPage: 100");
  const std::string id = user.submit(task_running("true")).task_id();
  Process follower = user.start({"logs", "-f", id});
  eventually("it has read them twice", [&] { return server.requests("SearchLogs").size() >= 100; });
  user.run({"cancel", id});
  CHECK((follower.wait().out == numbered_lines(5000)));
}

TEST_CASE("a row that reaches the service late is printed once") {
  User user;
  const MockServer server(user, printing(1000, "2s", ", LateEvery: 97"));
  const Result result = user.run({"logs", "-f", user.submit(task_running("true")).task_id()});
  Strings lines = split(trim(result.out), '\n');
  CHECK_FALSE((result.out == numbered_lines(1000)));
  std::ranges::sort(lines, {},
                    [](const std::string& line) { return parse_integer(line.substr(5)); });
  CHECK((join(lines, "\n") + '\n' == numbered_lines(1000)));
}

TEST_CASE("lines after a long silence and progress bars pass through") {
  User user;
  user.environment["ML_TASK_PROFILE"] = "local";
  const Result result = user.submit(
      task_running(R"(echo same; echo same; sleep 13; echo same; printf '10%%\r100%%\n')"),
      {"--follow"});
  CHECK(result.out.ends_with("\n\nsame\nsame\nsame\n10%\r100%\n"));
}

TEST_CASE("all instances are merged by time or saved each to its file") {
  User user;
  const MockServer server(user, printing(250, "0.5s"));
  const std::string roles = "  - {RoleName: ps, RoleReplicas: 1, Flavor: ml.g3a.large}";
  const std::string id =
      user.submit(task_running("true", roles), {"--set", "TaskRoleSpecs[0].RoleReplicas=2"})
          .task_id();
  CHECK_EXIT(user.shell(R"sh(
    ml_task logs -f $1 --all-instances >followed
    ml_task logs $1 --all-instances -l all --timestamp >read
    cut -d ' ' -f 1 read | sort -c
    ml_task logs $1 --download saved
    for name in worker_0 worker_1 ps_0; do
      seq -f 'line %g' 250 >wanted
      sed -n "s/^\[$name] //p" followed | cmp - wanted
      cmp saved/$1-${name/_/-}.log wanted
    done
    [ $(ls saved | wc -l) = 3 ] && [ $(wc -l <read) = 750 ])sh",
                        {id}),
             0);
}

TEST_CASE("head ends a follow quietly even when the log is silent") {
  User user;
  const MockServer server(user, endless_tasks);
  const Result result = user.shell("ml_task logs -f $1 --log-level warning | head -n 1",
                                   {user.submit(task_running("true")).task_id()});
  CHECK(result.out == "started\n");
  CHECK(result.err.empty());
}

TEST_CASE("memory does not grow with the log") {
  const auto peak_for = [](int lines) {
    User user;
    const MockServer server(user, printing(lines, "1s"));
    user.write("task.yaml", task_running("true"));
    const Result result = user.shell("ml_task submit -c task.yaml --follow | grep -c ^line");
    CHECK(result.out == std::to_string(lines) + '\n');
    return result.peak_memory;
  };
  const std::int64_t small = peak_for(affordable(30'000));
  const std::int64_t large = peak_for(rounds(150'000, 1'000'000));
  CHECK((is_instrumented || large < small + 5'000'000));
}

}  // namespace ml_task::test
