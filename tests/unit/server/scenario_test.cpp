// Reading a scenario, and injecting its faults.

#include "tests/unit/server/server_rig.hpp"
#include "util/error.hpp"

namespace ml_task::test {
namespace {

using namespace std::chrono_literals;
using server::FaultKind;

server::Scenario scenario_from_yaml(const std::string& text) {
  User user;
  return server::load_scenario(Path(user.write("scenario.yaml", text)));
}

/// Sends ten GetJob requests, four in each second. Returns `x` for each that is hit, or else `.`.
std::string fault_pattern(const server::Fault& fault, std::int64_t seed = 0) {
  FakeClock clock;
  const server::Scenario scenario{.faults = {fault}, .seed = seed};
  server::FaultInjector injector(scenario);
  std::string pattern;
  for (int request = 0; request < 10; ++request) {
    pattern += injector.next_request("GetJob").fault == nullptr ? '.' : 'x';
    clock.advance(250ms);
  }
  return pattern;
}

}  // namespace

TEST_CASE("server: a scenario's top-level keys replace the default ones") {
  const server::Scenario scenario = scenario_from_yaml(R"(
Allowlisted: false
Queues:
  - {Id: q-a, Name: small, Quota: {CPU: 8, Memory: 1Ti, GPUs: {T4: 2}}}
  - {Id: q-b, Offers: [{Family: ml.pni2, CPU: 4, Memory: 32, GPUNum: 1}]}
Tasks: [{Name: old, Queue: small, Flavor: ml.c1.large}]
Outcomes: [{Name: nightly, Cause: Reclaimed}]
Faults: [{Kind: Throttle, Delay: 2s}]
)");
  CHECK_FALSE(scenario.allowlisted);
  CHECK(scenario.has_history_logs);
  CHECK_FALSE(scenario.buckets);
  REQUIRE(scenario.queues.size() == 2);
  CHECK(scenario.queues[0].quota->memory_gib == 1024);
  CHECK(scenario.queues[0].quota->gpus_of("T4") == 2);
  CHECK(scenario.queues[0].offers.size() == 22);  // the default queues' 11 and 11, and no repeats
  CHECK(scenario.queues[1].name == "q-b");
  CHECK(scenario.queues[1].zone == "cn-beijing-b");
  CHECK_FALSE(scenario.queues[1].quota);
  CHECK(scenario.queues[1].offers.at(0).gpu_type == "Tesla-A100-80G");
  CHECK(scenario.tasks.at(0).queue_id == "q-a");
  CHECK_FALSE(scenario.tasks.at(0).priority);
  CHECK(scenario.queues[0].usual_priority == 4);
  CHECK(scenario.faults.at(0).kind == FaultKind::Throttle);
  CHECK(scenario.outcomes.front().cause == server::Cause::Reclaimed);
  CHECK(scenario.outcomes.front().run_for == 3s);
  // The simulator relies on a last outcome that matches every job.
  CHECK(scenario.outcomes.back().name_part.empty());
  CHECK(scenario.outcomes.back().command_part.empty());
}

TEST_CASE("server: a scenario with a mistake is refused") {
  for (const char* const text : {"Fualts: []", "Faults: [{Kind: Deny, Rate: 2}]", "Version: 2"}) {
    INFO(std::string(text));
    CHECK_THROWS_AS(scenario_from_yaml(text), Error);
  }
}

TEST_CASE("server: a scenario's tasks take quota in the order of the file") {
  server::Scenario scenario = eight_gpu_scenario();
  scenario.tasks = {{.name = "first", .queue_id = "q-1", .flavor = "gpu8", .user = "7"},
                    {.name = "urgent", .queue_id = "q-1", .flavor = "gpu8", .priority = 9}};
  ServerRig rig(scenario);
  const std::vector<server::JobRecord> jobs = rig.store.live_jobs();
  REQUIRE(jobs.size() == 2);
  CHECK(rig.states({jobs[0].id, jobs[1].id}) == "Deploying Queueing");
  CHECK(jobs[0].spec->creator == "7");
}

TEST_CASE("server: a fault hits the requests that its limits allow") {
  constexpr FaultKind deny = FaultKind::Deny;
  CHECK(fault_pattern({.kind = deny}) == "xxxxxxxxxx");
  CHECK(fault_pattern({.action = "StopJob", .kind = deny}) == "..........");
  CHECK(fault_pattern({.action = "GetJob", .kind = deny, .after = 2, .times = 3}) == "..xxx.....");
  CHECK(fault_pattern({.kind = deny, .times = 0}) == "..........");
  CHECK(fault_pattern({.kind = deny, .spared_per_second = 3}) == "...x...x..");
  CHECK(fault_pattern({.kind = deny, .rate = 0}) == "..........");
  const server::Fault half{.kind = deny, .rate = 0.5};
  CHECK(fault_pattern(half, 1) == fault_pattern(half, 1));
  CHECK(fault_pattern(half, 1) != fault_pattern(half, 2));
}

TEST_CASE("server: a fault's kind decides the reply and whether the job is created") {
  using server::Delivery;
  struct Row {
    FaultKind kind;
    int status;
    Delivery delivery;
    int jobs;
  };
  for (const Row& row : std::vector<Row>{
           {FaultKind::Delay, 200, Delivery::Whole, 1},
           {FaultKind::Throttle, 429, Delivery::Whole, 0},
           {FaultKind::Deny, 403, Delivery::Whole, 0},
           {FaultKind::ServerError, 503, Delivery::Whole, 0},
           {FaultKind::LoseRequest, 503, Delivery::None, 0},
           {FaultKind::LateError, 504, Delivery::Whole, 1},
           {FaultKind::LoseReply, 200, Delivery::None, 1},
           {FaultKind::CutReply, 200, Delivery::Half, 1},
           {FaultKind::Garbage, 200, Delivery::Whole, 1},
       }) {
    CAPTURE(row.kind);
    server::Scenario scenario = eight_gpu_scenario();
    scenario.faults = {{.kind = FaultKind::Delay, .delay = 1s},
                       {.kind = row.kind, .delay = 1500ms}};
    ServerRig rig(scenario);
    const server::Answer answer = rig.send_action("CreateJob", create_job_request());
    CHECK(answer.response.status == row.status);
    CHECK(answer.delivery == row.delivery);
    CHECK(rig.store.list({}).total == row.jobs);
    const bool is_throttle = row.kind == FaultKind::Throttle;
    CHECK(answer.delay.count() == (is_throttle ? 1000 : 2500));
    CHECK(http::header_value(answer.response.headers, "Retry-After") == (is_throttle ? "2" : ""));
  }
}

TEST_CASE("server: a session token expires some time after its first use") {
  ServerRig rig;
  rig.scenario.token_lifetime = 1min;
  rig.keys.session_token = "7/first";
  rig.clock.advance(5min);
  CHECK(rig.refusal("ListJobs", Json::object()) == "");
  rig.clock.advance(61s);
  CHECK_HAS(rig.refusal("ListJobs", Json::object()), "InvalidSecretToken");
  rig.keys.session_token = "7/second";
  CHECK(rig.job(rig.submit()).spec->creator == "7");
}

}  // namespace ml_task::test
