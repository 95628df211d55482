#include "backends/volc/wire_job.hpp"

#include "tests/support/user.hpp"

namespace ml_task::volc {

TEST_CASE("volc: a job's state gives its status and the cause of its end") {
  struct State {
    std::string state;
    std::string detail;
    Status status;
    EndCause cause = EndCause::Unknown;
  };
  const std::vector<State> rows{
      {"Creating", "", Status::Initialized},
      {"Waiting", "", Status::Queue},
      {"Queueing", "", Status::Queue},
      {"Deploying", "", Status::Staging},
      {"Running", "", Status::Running},
      {"Stopping", "", Status::Killing},
      {"Completed", "", Status::Success},
      {"Completed", "CompletedHolding", Status::SuccessHolding},
      {"Failed", "", Status::Failed},
      {"Failed", "FailedHolding", Status::FailedHolding},
      {"Failed", "PodOOMKilled", Status::Failed, EndCause::OutOfMemory},
      {"Failed", "NodeWentDown", Status::Failed, EndCause::MachineFailure},
      {"Stopped", "PodReclaimed", Status::Killed, EndCause::Preempted},
      {"Stopped", "PodEvictByGPUPreemptCPU", Status::Killed, EndCause::Preempted},
      {"Success", "", Status::Success},
      {"Exception", "", Status::Failed},
      {"Hibernating", "", Status::Unknown},
      {"", "", Status::Unknown}};
  for (const State& row : rows) {
    INFO(row.state << ' ' << row.detail);
    const Json wire{{"Status", {{"State", row.state}, {"SecondaryState", row.detail}}}};
    const Progress progress = job_from_wire(JsonView(wire)).progress;
    CHECK(progress.status == row.status);
    CHECK(progress.cause == row.cause);
    CHECK(progress.native_status == row.state);
  }
  CHECK(wire_states({Status::SuccessHolding, Status::Success, Status::Unknown, Status::Queue}) ==
        Strings{"Waiting", "Queueing", "Completed"});
}

TEST_CASE("volc: a job is read with its times and its chain of retries") {
  const Json wire = Json::parse(R"({"Id": "t-2", "InitialId": "t-1", "LatestRetriedId": "t-2",
      "CreateTime": "2025-01-02T08:00:00+08:00", "StopReason": "why",
      "Status": {"SecondaryState": "PodReclaimed", "Message": "why", "EndTime": ""}})");
  const Job job = job_from_wire(JsonView(wire));
  CHECK(job.created == parse_rfc3339("2025-01-02T00:00:00Z").value());
  CHECK(job.retry_of == "t-1");
  CHECK(job.latest_retry.empty());
  CHECK(job.progress.reason == "PodReclaimed: why");
  CHECK_FALSE(job.progress.finished);
  CHECK_FALSE(job.key);
}

TEST_CASE("volc: the reason for a stop is read back") {
  const auto stopped_for = [](const std::string& reason) {
    const Json wire{{"StopReason", reason}};
    return job_from_wire(JsonView(wire));
  };
  CHECK(stopped_for(stop_reason_text({})).progress.cause == EndCause::Cancelled);
  CHECK(stopped_for(stop_reason_text({})).copy_of.empty());
  CHECK(stopped_for(stop_reason_text({.is_early_stop = true})).progress.cause ==
        EndCause::StoppedEarly);
  CHECK(stopped_for(stop_reason_text({.copy_of = "t-1"})).copy_of == "t-1");
  CHECK(stopped_for("from the console").progress.cause == EndCause::Unknown);
}

TEST_CASE("volc: a retry is due only after an end that the job asked to retry") {
  struct Change {
    std::string patch;
    std::optional<std::string> due;
  };
  const std::vector<Change> rows{
      {"{}", "00:01:30"},
      {R"({"Status": {"EndTime": ""}})", "00:02:30"},
      {R"({"Status": {"RetriedTimes": 2}})", {}},
      {R"({"Status": {"State": "Running", "RetryTrigger": "JobFailed"}})", {}},
      {R"({"Status": {"State": "Completed"}})", {}},
      {R"({"Status": {"SecondaryState": "PodReclaimed"}})", {}},
      {R"({"Status": {"SecondaryState": "NodeWentDown"}})", "00:01:30"},
      {R"({"Status": {"State": "Stopped", "RetryTrigger": "JobFailed"}})", "00:01:30"},
      {R"({"LatestRetriedId": "t-2"})", {}},
      {R"({"StopReason": "ml_task cancel"})", {}},
      {R"({"RetryConfig": null})", {}}};
  for (const Change& row : rows) {
    INFO(row.patch);
    Json wire = Json::parse(R"({"Id": "t-1", "UpdateTime": "2025-01-02T00:02:00Z",
        "Status": {"State": "Failed", "EndTime": "2025-01-02T00:01:00Z", "RetriedTimes": 1},
        "RetryConfig": {"MaxRetryTimes": 2, "IntervalSeconds": 30,
                        "Triggers": ["JobFailed", "MachineFailure"]}})");
    wire.merge_patch(Json::parse(row.patch));
    const std::optional<Time> due = retry_time(JsonView(wire));
    CHECK((due ? format_utc(*due, "%T") : "never") == row.due.value_or("never"));
  }
}

TEST_CASE("volc: an instance has an exit code only once it has ended") {
  Json wire =
      Json::parse(R"({"Name": "t-1-my-ps-2", "Status": {"State": "Running", "ExitCode": 0}})");
  const Instance running = instance_from_wire(JsonView(wire), "t-1");
  CHECK(running.name == InstanceName{"my-ps", 2});
  CHECK(running.flavor == "custom");
  CHECK_FALSE(running.exit_code);

  wire = Json::parse(
      R"({"Name": "worker", "Index": 3, "Status": {"State": "Failed", "ExitCode": 9}})");
  const Instance failed = instance_from_wire(JsonView(wire), "t-1");
  CHECK(failed.pod_name == "t-1-worker-3");
  CHECK(failed.exit_code == 9);
}

}  // namespace ml_task::volc
