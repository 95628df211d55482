// The scheduler's rules: order, quota, stops, deadlines, retries and holding.

#include "server/scheduler/verdict.hpp"
#include "tests/unit/server/server_rig.hpp"

namespace ml_task::test {

using namespace std::chrono_literals;
using server::Cause;

TEST_CASE("server: a job deploys and runs and completes at the times of its outcome") {
  ServerRig rig;
  const std::string id = rig.submit();
  CHECK(id.starts_with("t-20260101080000-"));  // An id has Beijing's time.
  CHECK(rig.states({id}) == "Queueing");
  rig.run(0);
  CHECK(rig.states({id}) == "Deploying");
  rig.run(10);
  CHECK(rig.states({id}) == "Running");
  rig.run(1);
  CHECK(rig.states({id}) == "Completed");
  CHECK(rig.job(id).started == FakeClock::start + 1s);
  CHECK(rig.job(id).ended == FakeClock::start + 11s);
  CHECK(rig.job(id).updated == FakeClock::start + 11s);
}

TEST_CASE("server: jobs start by priority and then by age") {
  ServerRig rig;
  const Strings ids{rig.submit("gpu8", "{'ResourceConfig': {'Priority': 3}}"), rig.submit("gpu8"),
                    rig.submit("gpu8", "{'ResourceConfig': {'Priority': 4}}"),
                    rig.submit("gpu8", "{'ResourceConfig': {'Priority': 5}}")};
  rig.run(1);
  CHECK(rig.states(ids) == "Queueing Queueing Queueing Running");
  rig.run(11);
  CHECK(rig.states(ids) == "Queueing Running Queueing Completed");
  rig.run(11);
  CHECK(rig.states(ids) == "Queueing Completed Running Completed");
}

TEST_CASE("server: a reservation holds back lower jobs in its own queue only") {
  ServerRig rig;
  server::Queue other = rig.scenario.queues.front();
  other.id = "q-2";
  rig.scenario.queues.push_back(other);
  rig.submit("gpu4");
  rig.run(1);
  const Strings ids{
      rig.submit("gpu8", "{'ResourceConfig': {'Priority': 5, 'ResourceReservation': true}}"),
      rig.submit("gpu1"), rig.submit("gpu1", "{'ResourceConfig': {'Priority': 5}}"),
      rig.submit("gpu1", "{'ResourceConfig': {'Preemptible': true}}"),
      rig.submit("gpu8", "{'ResourceConfig': {'ResourceQueueId': 'q-2'}}")};
  rig.run(1);
  CHECK(rig.states(ids) == "Queueing Queueing Running Running Running");
}

TEST_CASE("server: a job that fits passes one that does not") {
  ServerRig rig;
  const Strings ids{rig.submit("gpu4"), rig.submit("gpu8"), rig.submit("gpu1")};
  rig.run(1);
  CHECK(rig.states(ids) == "Running Queueing Running");
}

TEST_CASE("server: a retry goes ahead of any priority") {
  ServerRig rig;
  rig.scenario.outcomes.front().exit_code = 1;
  const std::string first = rig.submit(
      "gpu8",
      "{'RetryConfig': {'MaxRetryTimes': 1, 'IntervalSeconds': 2, 'Triggers': ['JobFailed']}}");
  rig.submit("gpu8");
  rig.run(15);
  const std::string urgent = rig.submit("gpu8", "{'ResourceConfig': {'Priority': 9}}");
  rig.run(11);
  CHECK(rig.states({rig.job(first).latest_retry, urgent}) == "Running Queueing");
}

TEST_CASE("server: a queue's default priority and a changed one outlast a restart") {
  ServerRig rig;
  rig.scenario.queues.front().usual_priority = 6;
  const Strings ids{rig.submit("gpu8", "{'ResourceConfig': {'Priority': 5}}"), rig.submit("gpu8"),
                    rig.submit("gpu8", "{'ResourceConfig': {'Priority': 1}}")};
  rig.call("UpdateJob", {{"Id", ids[2]}, {"ResourceConfig", {{"Priority", 7}}}});
  CHECK(rig.call("ListJobs", {{"Priority", 7}})["TotalCount"] == 1);
  rig.restart();
  rig.run(12);
  CHECK(rig.states(ids) == "Queueing Running Completed");
}

TEST_CASE("server: each kind of quota limits how many jobs run") {
  struct Row {
    server::Totals used;
    const char* states;
  };
  // Each job takes 40 cores, 400 GiB and 4 GPUs, of 1000, 10,000 and 8.
  for (const Row& row : std::vector<Row>{
           {{}, "Running Running"},
           {{.cpu = 920}, "Running Running"},
           {{.cpu = 921}, "Running Queueing"},
           {{.memory_gib = 9201}, "Running Queueing"},
           {{.gpus = {{"A100", 1}}}, "Running Queueing"},
           {{.gpus = {{"A100", 5}}}, "Queueing Queueing"},
       }) {
    ServerRig rig;
    rig.scenario.queues.front().used = row.used;
    const Strings ids{rig.submit("gpu4"), rig.submit("gpu4")};
    rig.run(1);
    CHECK(rig.states(ids) == row.states);
  }
}

TEST_CASE("server: a preemptible job neither waits for quota nor uses it") {
  ServerRig rig;
  const std::string preemptible = "{'ResourceConfig': {'Preemptible': true}}";
  const Strings ids{rig.submit("gpu8", preemptible), rig.submit("gpu8"), rig.submit("gpu8"),
                    rig.submit("gpu8", preemptible)};
  rig.run(1);
  CHECK(rig.states(ids) == "Running Running Queueing Running");
}

TEST_CASE("server: a job that can never start blocks nobody") {
  ServerRig rig;
  server::Queue& queue = rig.scenario.queues.front();
  const Strings ids{rig.submit("gpu8"), rig.submit("", R"({'ResourceConfig': {'Roles': [
      {'Name': 'w', 'Replicas': 1, 'Resource': {'FlexibleResourceClaim': {'Cpu': 1, 'MemoryGiB': 1}}}
    ]}})")};
  std::string expected = "Queueing Running";
  SUBCASE("its flavor stalls") {
    queue.stalls_flavors = true;
  }
  SUBCASE("the quota has shrunk") {
    queue.quota->gpus["A100"] = 4;
  }
  SUBCASE("a paused queue starts neither") {
    queue.state = "Paused";
    expected = "Queueing Queueing";
  }
  rig.run(1);
  CHECK(rig.states(ids) == expected);
}

TEST_CASE("server: a job of whole machines waits while the free GPUs are scattered") {
  ServerRig rig;
  server::Queue& queue = rig.scenario.queues.front();
  queue.quota->gpus["A100"] = 24;
  queue.idle_machines["A100"] = 1;
  const Strings ids{rig.submit("gpu8"), rig.submit("gpu4"), rig.submit("gpu8")};
  rig.run(1);
  CHECK(rig.states(ids) == "Running Running Queueing");
  const Json shown = rig.call("GetResourceQueue", {{"Id", "q-1"}});
  CHECK(shown["QuotaAllocated"]["GpuCount"] == 12);
  CHECK(shown["IdleWholeGpuMachines"][0]["MachineCount"] == 0);
  CHECK(shown["GpuFragmentRates"][0]["Rate"] == 1);
}

TEST_CASE("server: a stop ends a job in any state and it is not retried") {
  for (const int seconds_before : {-1, 0, 3}) {  // queueing, deploying and running
    CAPTURE(seconds_before);
    ServerRig rig;
    const std::string id = rig.submit("gpu8", R"({'ResourceConfig': {'HoldingTimeSeconds': 60},
        'RetryConfig': {'MaxRetryTimes': 3, 'Triggers': ['JobFailed']}})");
    if (seconds_before >= 0) {
      rig.run(seconds_before);
    }
    rig.call("StopJob", {{"Id", id}, {"Reason", "enough"}});
    rig.run(0);
    CHECK(rig.states({id}) == "Stopped");
    CHECK(rig.job(id).verdict->message == "enough");
    CHECK_FALSE(rig.job(id).is_live());
    CHECK_HAS(rig.refusal("StopJob", {{"Id", id}}), "InvalidState");
  }
}

TEST_CASE("server: a deadline counts from the start and stops only a job that outlasts it") {
  struct Row {
    int deadline;
    bool runs_forever;
    const char* state;
    Duration ended;
  };
  for (const Row& row : {Row{4, false, "Stopped", 5s}, Row{10, false, "Completed", 11s},
                         Row{0, false, "Completed", 11s}, Row{12, true, "Stopped", 13s}}) {
    CAPTURE(row.deadline);
    ServerRig rig;
    rig.scenario.outcomes.front().forever = row.runs_forever;
    const std::string id = rig.submit(
        "gpu1", "{'ResourceConfig': {'MaxRuntimeSeconds': " + std::to_string(row.deadline) + "}}");
    rig.run(14);
    CHECK(rig.states({id}) == row.state);
    CHECK(rig.job(id).ended == FakeClock::start + row.ended);
  }
}

TEST_CASE("server: a job is retried only for a trigger that it lists") {
  struct Row {
    std::int64_t exit_code;
    Cause cause;
    std::string trigger;
    const char* state;
    std::size_t tries;
  };
  for (const Row& row : std::vector<Row>{
           {1, Cause::None, "JobFailed", "Failed", 2},
           {0, Cause::None, "JobFailed", "Completed", 1},
           {1, Cause::None, "InstanceReclaimed", "Failed", 1},
           {0, Cause::OutOfMemory, "JobFailed", "Failed", 2},
           {0, Cause::Reclaimed, "InstanceReclaimed", "Stopped", 2},
           {0, Cause::Reclaimed, "JobFailed", "Stopped", 1},
           {0, Cause::MachineFailure, "MachineFailure", "Failed", 2},
           {0, Cause::MachineFailure, "JobFailed", "Failed", 1},
       }) {
    INFO(row.trigger, " ", row.state);
    ServerRig rig;
    rig.scenario.outcomes = {
        {.start_after = 0s, .run_for = 1s, .exit_code = row.exit_code, .cause = row.cause}};
    const std::string id = rig.submit(
        "gpu1", "{'RetryConfig': {'MaxRetryTimes': 1, 'Triggers': ['" + row.trigger + "']}}");
    rig.run(5);
    CHECK(rig.states({id}) == row.state);
    CHECK(rig.store.chain(id).size() == row.tries);
  }
}

TEST_CASE("server: a retry waits for its interval and starts once") {
  ServerRig rig;
  rig.scenario.outcomes = {{.tries = 2, .start_after = 0s, .run_for = 1s, .exit_code = 1},
                           {.start_after = 0s, .run_for = 1s}};
  const std::string id = rig.submit(
      "gpu1",
      "{'RetryConfig': {'MaxRetryTimes': 5, 'IntervalSeconds': 4, 'Triggers': ['JobFailed']}}");
  rig.run(4);
  REQUIRE(rig.store.chain(id).size() == 1);

  SUBCASE("even if the server restarts at every step") {
    for (int second = 0; second < 14; ++second) {
      rig.restart();
      rig.run(1);
    }
    const std::vector<server::JobRecord> chain = rig.store.chain(id);
    REQUIRE(chain.size() == 3);
    CHECK(rig.states({chain[0].id, chain[1].id, chain[2].id}) == "Failed Failed Completed");
    CHECK(chain[1].created == FakeClock::start + 5s);
    CHECK(chain[2].earlier_tries == 2);
    CHECK(chain[0].latest_retry == chain[2].id);
  }
  SUBCASE("unless it is stopped first") {
    rig.call("StopJob", {{"Id", id}});
    rig.run(3);
    CHECK(rig.store.chain(id).size() == 1);
    CHECK(rig.states({id}) == "Failed");
  }
  SUBCASE("and cannot be stopped where retries are certain") {
    rig.scenario.retries_are_certain = true;
    CHECK_HAS(rig.refusal("StopJob", {{"Id", id}}), "InvalidState");
  }
}

TEST_CASE("server: a held job keeps its quota until its time or a stop") {
  ServerRig rig;
  const Strings ids{rig.submit("gpu8", "{'ResourceConfig': {'HoldingTimeSeconds': 5}}"),
                    rig.submit("gpu8")};
  rig.run(15);
  CHECK(rig.states(ids) == "Completed Queueing");
  CHECK(rig.call("GetJob", {{"Id", ids[0]}})["Status"]["SecondaryState"] == "CompletedHolding");
  CHECK_HAS(rig.refusal("DeleteJob", {{"Id", ids[0]}}), "CustomTaskNotInTerminalState");
  SUBCASE("its time") {
    rig.run(1);
  }
  SUBCASE("a stop") {
    rig.call("StopJob", {{"Id", ids[0]}});
    rig.run(0);
  }
  CHECK(rig.states(ids) == "Completed Deploying");
  CHECK(rig.job(ids[0]).stop_reason.empty());
  rig.call("DeleteJob", {{"Id", ids[0]}});
  CHECK_HAS(rig.refusal("GetJob", {{"Id", ids[0]}}), "ResourceNotFound");
}

TEST_CASE("server: a dev box and a job wait for each other's quota") {
  ServerRig rig;
  const Json box{{"Id", rig.call("CreateDevInstance", quoted_json(R"({
      'Name': 'box', 'ResourceQueueId': 'q-1', 'ResourceClaim': {'InstanceTypeId': 'gpu8'},
      'Volume': {'Size': 20, 'VolumeTypeId': 'ssd'}, 'Image': {'Type': 'Public', 'Url': 'x'}})"))
                            ["Id"]}};
  const auto box_state = [&] { return rig.call("GetDevInstance", box)["Status"]["State"]; };
  const std::string job = rig.submit();
  rig.run(1);
  CHECK(box_state() == "Running");
  CHECK(rig.states({job}) == "Queueing");
  CHECK_HAS(rig.refusal("GetService", box), "ResourceNotFound");

  rig.call("StopDevInstance", box);
  rig.run(1);
  CHECK(rig.states({job}) == "Running");
  rig.call("StartDevInstance", box);
  rig.restart();
  CHECK(box_state() == "Pending");
  rig.run(10);
  CHECK(box_state() == "Running");
}

TEST_CASE("server: a service takes quota for its one deployment") {
  ServerRig rig;
  const Json id = rig.call("CreateService", {{"ServiceName", "s"}, {"ResourceGroupId", "r"}})["Id"];
  const auto state = [&] { return rig.call("GetService", {{"Id", id}})["Status"]["State"]; };
  CHECK(state() == "None");

  rig.submit();
  rig.run(1);
  Json deployment = quoted_json(
      R"({'ResourceQueueId': 'q-1', 'Roles': [{'Name': 'r', 'Replicas': 2, 'ShardNum': 1,
      'Resource': {'InstanceTypeId': 'gpu4'}, 'Image': {'Type': 'Public', 'Url': 'x'}}]})");
  deployment["ServiceId"] = id;
  rig.call("CreateDeployment", deployment);
  CHECK(state() == "Staging");
  rig.run(10);
  CHECK(state() == "Inservice");
  CHECK_HAS(rig.refusal("CreateDeployment", deployment), "one deployment for each service");
  CHECK(rig.call("ListServices", Json::object())["Items"].size() == 1);
  CHECK(rig.call("ListDevInstances", Json::object())["List"] == Json::array());

  rig.call("StopService", {{"Id", id}});
  CHECK(state() == "Stopped");
  rig.call("DeleteService", {{"Id", id}});
  CHECK_HAS(rig.refusal("GetService", {{"Id", id}}), "ResourceNotFound");
}

TEST_CASE("server: the instances that have exited decide the verdict") {
  struct Row {
    Framework framework;
    std::vector<server::InstanceRecord> instances;
    std::string verdict;
  };
  const auto running = [](const char* role, int index) {
    return server::InstanceRecord{.role = role, .index = index};
  };
  const auto exited = [](const char* role, int index, int code, int at_ms = 0,
                         Cause cause = Cause::None) {
    return server::InstanceRecord{
        .role = role, .index = index, .exit = server::Exit{from_unix_ms(at_ms), code, cause}};
  };
  using enum Framework;
  for (const Row& row : std::vector<Row>{
           {Custom, {exited("worker", 0, 0), running("worker", 1)}, "open"},
           {Custom, {exited("worker", 0, 0), exited("worker", 1, 0)}, "Completed "},
           {Custom,
            {running("worker", 0), exited("worker", 1, 3)},
            "Failed worker-1 exited with code 3"},
           {Custom,
            {exited("a", 0, 1, 20), exited("b", 0, 2, 10)},
            "Failed b-0 exited with code 2"},
           {Custom, {exited("a", 0, 0, 0, Cause::OutOfMemory)}, "Failed a-0 ran out of memory"},
           {Custom, {exited("a", 0, 137, 0, Cause::Reclaimed)}, "Stopped a-0 was preempted"},
           {MPI, {exited("worker", 0, 0), running("worker", 1)}, "Completed "},
           {TensorFlowPS, {running("ps", 0), exited("worker", 0, 0)}, "Completed "},
           {TensorFlowPS,
            {exited("ps", 0, 1), running("worker", 0)},
            "Failed ps-0 exited with code 1"},
           {TensorFlowPS, {running("ps", 0)}, "open"},
       }) {
    const server::JobRecord job{
        .spec = std::make_shared<server::JobSpec>(server::JobSpec{.framework = row.framework}),
        .instances = row.instances};
    const std::optional<server::Verdict> verdict = server::judge(job);
    const std::string found =
        verdict ? name_of(server::state_names, verdict->state) + " " + verdict->message : "open";
    CHECK(found == row.verdict);
  }
}

}  // namespace ml_task::test
