// The main job, and waits for many tasks, against a service that makes them as hard as it can.

#include <fmt/core.h>

#include <algorithm>
#include <csignal>
#include <thread>

#include "tests/support/scripted_server.hpp"
#include "tests/support/sweeps.hpp"
#include "util/interrupt.hpp"

namespace ml_task::test {
namespace {

/// Every fault at once. The first try of a task fails, and its retry succeeds.
std::string worst_scenario(int clock_offset, int seed) {
  return fmt::format("ClockOffset: {}\nSeed: {}", clock_offset, seed) + R"(
LogLag: 2s
LogPagingLimit: 100000
ListingLag: 300ms
TokenLifetime: 2s
RenamedStates: {Deploying: Provisioning, Running: Migrating}
Outcomes:
  - {Tries: 1, RunFor: 1s, NumberedLines: 450, ExitCode: 1}
  - {RunFor: 2s, NumberedLines: 950}
Faults:
  - {Action: CreateJob, Kind: LoseReply, Times: 1}
  - {Action: SearchLogs, Kind: PartialResult, Code: incomplete, Rate: 0.1}
  - {Action: SearchLogs, Kind: PartialResult, Code: time_out, Rate: 0.05, Delay: 500ms}
  - {Action: SearchLogs, Kind: PartialResult, Code: error, Rate: 0.05}
  - {Action: SearchLogs, Kind: Throttle, Code: ExceedCountLimit, Status: 400, Rate: 0.05}
  - {Action: SearchLogs, Kind: Throttle, Code: ExceedQPSLimit, Status: 200, Rate: 0.05}
  - {Kind: Throttle, PerSecond: 10}
  - {Kind: CutReply, Rate: 0.03}
  - {Kind: ServerError, Rate: 0.03}
)";
}

/// Moves the user's keys to their file, and writes a new session token there again and again.
std::jthread keep_renewing_keys(User& user) {
  const std::string keys =
      fmt::format("[default]\naccess_key_id = {}\nsecret_access_key = {}\n",
                  user.environment["VOLC_ACCESSKEY"], user.environment["VOLC_SECRETKEY"]);
  user.environment.erase("VOLC_ACCESSKEY");
  user.environment.erase("VOLC_SECRETKEY");
  const Path file = user.write(".volc/credentials", keys + "session_token = 1000001/0\n");
  return std::jthread([keys, file](const std::stop_token& stop) {
    for (int session = 1; !stop.stop_requested(); ++session) {
      replace_file(file, fmt::format("{}session_token = 1000001/{}\n", keys, session));
      pause_for(Duration(200));
    }
  });
}

Json ended_job(const std::string& id) {
  return {{"Id", id}, {"CreateTime", "2025-01-02T03:04:05Z"}, {"Status", {{"State", "Completed"}}}};
}

}  // namespace

TEST_CASE("the main job is exact against a server with every fault at once") {
  for (int seed = 0; seed < std::max(2, rounds(2, 10)); ++seed) {
    CAPTURE(seed);
    User user;
    const MockServer server(user, worst_scenario(seed % 2 == 0 ? -15 : 120, seed));
    const std::jthread renewer = keep_renewing_keys(user);
    user.environment["ML_TASK_SETTLE"] = "2s";
    user.write("code/train.py", "print('trained')\n");
    user.write("task.yaml", task_running("python train.py", R"(UserCodePath: code/
Envs: [{Name: TOKEN, Value: planted-secret, IsPrivate: true}]
RetryOptions: {EnableRetry: true, EnableReserveResourceOnRetry: true, MaxRetryTimes: 1, IntervalSeconds: 1, PolicySets: [Failed]})"));
    const Result valid = user.run({"validate", "task.yaml", "--online", "--strict", "-o", "json"});
    CHECK_EXIT(valid, 0);

    const Result followed = user.run({"submit", "-c", "task.yaml", "--key", "night", "--follow"});
    CHECK_EXIT(followed, 0);
    const std::string id = followed.task_id();
    CHECK((followed.out == fmt::format("创建任务成功,task_id={}\n\n{}{}", id, numbered_lines(450),
                                       numbered_lines(950))));
    CHECK(user.run({"submit", "-c", "task.yaml", "--key", "night"}).task_id() == id);
    CHECK(user.task_ids().size() == 2);
    CHECK(user.run({"wait", id}).out == id + " Success\n");

    CHECK_EXIT(
        user.shell(
            "mkdir back && cd back && ml_task export $1 --code && cmp */train.py ../code/train.py",
            {id}),
        0);
    const Result exported = user.run({"export", id, "--stdout"});
    CHECK_LACKS(followed.err + exported.out, "planted");
    user.write("exported.yaml", exported.out);
    const Json wanted = valid.json()[0]["Task"];
    const Json got = user.run({"validate", "exported.yaml", "-o", "json"}).json()[0]["Task"];
    for (const char* const key :
         {"TaskName", "Entrypoint", "Envs", "RetryOptions", "TaskRoleSpecs", "ImageUrl"}) {
      CAPTURE(key);
      CHECK(got.at(key) == wanted.at(key));
    }
  }
}

TEST_CASE("a wait for many tasks keeps the replies that it gets between failed ones") {
  // Two replies get through before each run of four that fail, and the listing is of no help. Few
  // of the failures are throttling, which would have the client leave seconds between requests.
  User user;
  int requests = 0;
  ScriptedServer server(user, [&](const std::string& request) {
    if (contains(request, "ListJobs")) {
      return result_reply({{"Items", Json::array()}, {"TotalCount", 0}});
    }
    const int turn = requests++;
    if (turn % 18 == 2) {
      return error_reply(429, "FlowLimitExceeded", "slow down");
    }
    if (turn % 6 >= 2) {
      return error_reply(503, "ServiceUnavailableTemp", "try again");
    }
    return result_reply(ended_job(Json::parse(request.substr(request.find("\r\n\r\n")))["Id"]));
  });
  Strings ids;
  for (int number = 0; number < 200; ++number) {
    ids.push_back(fmt::format("t-20250102030405-{:05}", number));
  }
  const Result result = user.run(Strings{"wait"} + ids);
  CHECK_EXIT(result, 0);
  CHECK(split(trim(result.out), '\n').size() == ids.size());
  CHECK(server.requests("GetJob").size() <= 3 * ids.size());
}

TEST_CASE("keys that expire at a request with no reply body are known to be the cause") {
  User user;
  const MockServer server(user, "Faults: [{Action: HeadObject, Kind: Deny, Status: 401}]");
  user.write("code/train.py", "");
  const Result result = user.run({"upload", "code/"});
  CHECK_EXIT(result, 4);
  CHECK_HAS(result.err, "the keys are not accepted");
}

TEST_CASE("a request is signed as it is sent and not as it is queued") {
  User user;
  user.write(".config/ml_task/config.yaml", "Profiles: {default: {MaxRequests: 1}}");
  const ScriptedServer server(user, [](const std::string& /*request*/) {
    pause_for(Duration(1100));
    return result_reply(ended_job("t-1"));
  });
  CHECK_EXIT(user.run({"wait", "t-1", "t-2"}), 0);
  const auto date_of = [](const std::string& request) {
    return split(request.substr(request.find("X-Date: ")), '\r').front();
  };
  const Strings requests = server.requests("GetJob");
  CHECK(date_of(requests.at(0)) < date_of(requests.at(1)));
}

TEST_CASE("a task that cannot be read does not hide the ends of the others") {
  Sweeper user;
  const Strings command = sweep_run + Strings{"--param", "a=1..3"};
  CHECK_EXIT(user.run(command + Strings{"--detach"}), 0);
  const Strings ids = user.task_ids();
  CHECK_EXIT(user.run(Strings{"wait"} + ids), 0);
  user.server.stop(SIGTERM);
  user.write("mock/scenario.yaml", "Faults: [{Action: GetJob, Kind: ServerError, After: 2}]");
  user.server.start();
  const Process waiter = user.start(Strings{"wait"} + ids);
  eventually("it reports two ends",
             [&] { return split(replace_all(waiter.err(), ": Success", "\1"), '\1').size() == 3; });
  eventually("it rides out the rest", [&] { return contains(waiter.err(), "trying again"); });
}

TEST_CASE("a wait for old tasks skips the newer ones in the listing") {
  Sweeper user;
  CHECK_EXIT(user.run(sweep_run + Strings{"--param", "a=1..10"}), 0);
  const Strings old = user.task_ids();
  pause_for(Duration(2100));  // the listing's filter takes whole seconds
  CHECK_EXIT(user.run(sweep_run + Strings{"--param", "a=11..310"}), 0);
  const std::size_t earlier = user.server.exchanges().size();
  CHECK_EXIT(user.run(Strings{"wait"} + old), 0);
  CHECK(user.server.exchanges().size() - earlier == 2);
}

TEST_CASE("EnableReserveResourceOnRetry is kept and warned of but reserves nothing") {
  User user;
  const MockServer server(user, quick_tasks);
  const Result result = user.submit(
      task_running("true",
                   "RetryOptions: {EnableRetry: true, EnableReserveResourceOnRetry: true, "
                   "MaxRetryTimes: 1, IntervalSeconds: 1, PolicySets: [Failed]}"));
  CHECK_HAS(result.err, "no field for `RetryOptions.EnableReserveResourceOnRetry`");
  CHECK_FALSE(server.creates().at(0)["ResourceConfig"].contains("ResourceReservation"));
  CHECK_HAS(user.run({"export", result.task_id(), "--stdout"}).out,
            "EnableReserveResourceOnRetry: true");
}

}  // namespace ml_task::test
