// The rules of docs/resources.md, by their numbers there.

#include "tests/support/mock_server.hpp"

namespace ml_task::test {
namespace {

constexpr const char* one_gpu = "{Family: ml.pni2, CPU: 13, Memory: 234, GPUNum: 1}";

struct Platform {
  explicit Platform(const std::string& scenario = "") : server(user, scenario) {}

  /// Returns the messages.
  std::string refuses(int status, const std::string& task, const Strings& options = {}) {
    const std::size_t before = server.requests("CreateJob").size();
    const Result result = user.submit(task, options);
    CHECK_EXIT(result, status);
    CHECK(result.out.empty());
    CHECK(server.requests("CreateJob").size() == before);
    return result.err;
  }

  std::string accepts(const std::string& task, const Strings& options = {}) {
    const Result result = user.submit(task, options);
    CHECK(user.task_ids().back() == result.task_id());
    return result.err;
  }

  [[nodiscard]] Json last_resource() const {
    return server.requests("CreateJob").back()["ResourceConfig"]["Roles"][0]["Resource"];
  }

  User user;
  MockServer server;
};

Strings replicas(int count) {
  return {"--set", "TaskRoleSpecs[0].RoleReplicas=" + std::to_string(count)};
}

}  // namespace

TEST_CASE("rule 1: a role has a named flavor or custom with a ResourceSpec") {
  Platform platform;
  CHECK_HAS(platform.refuses(2, task_file("custom", "cpu")), "[missing-spec]");
  CHECK_HAS(platform.refuses(2, task_file("ml.c2i.large, ResourceSpec: {CPU: 2, Memory: 8}", "cpu"),
                             {"--no-check"}),
            "[flavor-and-spec]");
}

TEST_CASE("rule 2: without a family the request is for a CPU server") {
  Platform platform;
  CHECK_HAS(platform.refuses(2, task_file("{CPU: 13, Memory: 234, GPUNum: 1}", "gpu")),
            "[gpus-without-family]");
  CHECK_HAS(platform.refuses(3, task_file("{CPU: 4, Memory: 32}", "gpu")),
            "[combination-not-offered]");
  platform.accepts(task_file("{CPU: 2, Memory: 8}", "cpu"));
  CHECK(
      platform.last_resource().dump() ==
      R"({"Type":"Flexible","FlexibleResourceClaim":{"Cpu":2,"MemoryGiB":8},"ZoneId":"cn-beijing-b"})");
}

TEST_CASE("rule 3: GPUNum is 0 to 8 and within the GPU quota") {
  Platform platform;
  CHECK_HAS(
      platform.refuses(3, task_file("{Family: ml.pni2, CPU: 13, Memory: 234, GPUNum: 9}", "gpu")),
      "[too-many-gpus]");
  CHECK_HAS(platform.refuses(
                3, task_file("{Family: ml.pni2, CPU: 105, Memory: 1875, GPUNum: 8}", "mixed")),
            "is 4 GPUs of type Tesla-A100-80G, short by 4");
  CHECK_HAS(platform.refuses(3, task_file(one_gpu, "cpu")), "[no-gpu-quota]");
  platform.accepts(task_file(one_gpu, "mixed"));
  CHECK(platform.last_resource()["FlexibleResourceClaim"]["GpuType"] == "Tesla-A100-80G");
}

TEST_CASE("rule 4: a combination that is not offered draws the nearest as YAML that works") {
  Platform platform(
      "EnforceOffers: true\nQueues:\n- {Id: q-1, Name: odd, Offers: [{Family: ml.pni2, CPU: 11.5, "
      "Memory: 201.125, GPUNum: 1}]}");
  const std::string refusal = platform.refuses(3, task_file(one_gpu, "odd"));
  CHECK_HAS(refusal, "ML_TASK_NO_CHECK");
  const std::size_t start = refusal.find(R"({Family: "ml.pni2", CPU: 11.5)");
  REQUIRE(start != std::string::npos);
  platform.accepts(task_file(refusal.substr(start, refusal.find('\n', start) - start), "odd"));
  CHECK(platform.last_resource()["FlexibleResourceClaim"]["MemoryGiB"] == 201.125);
}

TEST_CASE("rule 5: no GPUs on a GPU family draws a warning") {
  Platform platform;
  const std::string task = task_file("{Family: ml.pni2, CPU: 4, Memory: 32, GPUNum: 0}", "gpu");
  CHECK_HAS(platform.accepts(task), "set `Preemptible: true`");
  const std::string preemptible = platform.accepts(task, {"--preemptible"});
  CHECK_HAS(preemptible, "[stranded-gpus]");
  CHECK_LACKS(preemptible, "set `Preemptible: true`");
}

TEST_CASE("rule 6: an account off the allowlist is shown the flavors that cover its request") {
  Platform platform("Allowlisted: false");
  const std::string refusal = platform.refuses(3, task_file(one_gpu, "gpu"));
  CHECK_HAS(refusal, "[not-allowlisted]");
  CHECK_HAS(refusal, "Flavor: ml.pni2.3xlarge");
  CHECK(platform.user.task_ids().empty());

  const Result unchecked = platform.user.submit(task_file(one_gpu, "gpu"), {"--no-check"});
  CHECK(unchecked.status == 3);
  CHECK_HAS(unchecked.err, "not on the allowlist");

  CHECK(platform.accepts(task_file("ml.pni2.3xlarge", "gpu")).empty());
  CHECK(platform.last_resource()["InstanceTypeId"] == "ml.pni2.3xlarge");
}

TEST_CASE("rule 7: a named flavor becomes the largest offer that does not exceed it") {
  Platform platform;
  CHECK_HAS(platform.accepts(task_file("ml.pni2.3xlarge", "gpu")),
            "  before: ml.pni2.3xlarge (1 GPU, 14 cores, 245 GiB)\n  after:  ml.pni2 (1 GPU, 13 "
            "cores, 234 GiB)\n");
  CHECK(platform.last_resource()["FlexibleResourceClaim"]["Cpu"] == 13);

  platform.accepts(task_file("ml.g3a.8xlarge", "cpu"));  // its own family has no offer
  CHECK(platform.last_resource()["FlexibleResourceClaim"].dump() ==
        R"({"Family":"ml.g3i","Cpu":30,"MemoryGiB":120,"GpuCount":0})");

  CHECK_HAS(platform.accepts(task_file("ml.g3i.8xlarge", "mixed")), "keeps half");
  CHECK(platform.last_resource()["InstanceTypeId"] == "ml.g3i.8xlarge");

  platform.accepts(task_file("ml.pni2.3xlarge", "gpu"), {"--no-convert"});
  CHECK(platform.last_resource()["Type"] == "Preset");
  platform.user.environment["ML_TASK_NO_CONVERT"] = "1";
  platform.accepts(task_file("ml.pni2.3xlarge", "gpu"));
  CHECK(platform.last_resource()["Type"] == "Preset");
}

TEST_CASE("rule 7: a flavor is sent as it is when the allowlist probe tells nothing") {
  Platform platform("Faults: [{Action: DryRun, Kind: ServerError}]");
  CHECK_HAS(platform.accepts(task_file("ml.pni2.3xlarge", "gpu")), "[not-converted]");
  CHECK(platform.last_resource()["Type"] == "Preset");
}

TEST_CASE("rule 8: above the whole quota is refused and above the free quota waits") {
  Platform platform(endless_tasks);
  CHECK_HAS(platform.refuses(3, task_file(one_gpu, "mixed"), replicas(5)),
            "Tesla-A100-80G GPUs: needs 5, 4 in the quota, short by 1");
  CHECK_LACKS(platform.accepts(task_file(one_gpu, "mixed"), replicas(3)), "will wait");
  platform.user.await_status(platform.user.task_ids().back(), "Running");
  CHECK_HAS(platform.accepts(task_file(one_gpu, "mixed"), replicas(2)),
            "needs 2, 1 free, short by 1");
  CHECK(platform.user.field(platform.user.task_ids().back(), "Status") == "Queue");
  platform.accepts(task_file(one_gpu, "mixed", "Preemptible: true"), replicas(5));
}

TEST_CASE("rule 8: roles add up for each type of GPU") {
  Platform platform;
  const auto with_second_role = [](const std::string& family) {
    return task_file(
        "{Family: ml.pni2, CPU: 105, Memory: 1875, GPUNum: 8}", "gpu",
        "  - {RoleName: other, RoleReplicas: 2, Flavor: custom, ResourceSpec: {Family: " + family +
            ", CPU: 105, Memory: 1875, GPUNum: 8}}");
  };
  CHECK_HAS(platform.refuses(3, with_second_role("ml.pni2")), "needs 24, 16 in the quota");
  platform.accepts(with_second_role("ml.hpcpni2l"));
}

TEST_CASE("rule 9: a flexible task is exported in the flexible form") {
  Platform platform;
  const std::string id = platform.user.submit(task_file("ml.hpcpni2l.28xlarge", "gpu")).task_id();
  CHECK_HAS(platform.user.run({"export", id, "--stdout"}).out,
            "      Flavor: \"custom\"\n"
            "      ResourceSpec:\n"
            "          Family: \"ml.hpcpni2l\"\n"
            "          CPU: 105.000\n"
            "          Memory: 1875.000\n"
            "          GPUNum: 8\n");
}

TEST_CASE("the checks can be skipped by flag or variable or profile") {
  Platform platform;
  const std::string task = task_file("{CPU: 3, Memory: 7}", "cpu");
  platform.accepts(task, {"--no-check"});
  platform.user.write(".config/ml_task/config.yaml", "Profiles: {default: {NoCheck: true}}");
  platform.accepts(task);
  platform.user.environment["ML_TASK_NO_CHECK"] = "0";
  platform.refuses(3, task);
  platform.user.environment["ML_TASK_NO_CHECK"] = "1";
  platform.accepts(task);
  platform.refuses(3, task, {"--no-check=false"});
}

TEST_CASE("facts that the account may not read leave the decision to the platform") {
  Platform platform("Faults: [{Action: ListResourceClaimOptions, Kind: Deny}]");
  CHECK_HAS(platform.accepts(task_file("{CPU: 3, Memory: 7}", "cpu")), "the platform will decide");
}

TEST_CASE("a task without a queue takes the profile's or else the only one") {
  Platform platform("Queues: [{Id: q-only}]");
  platform.accepts(task_file("{CPU: 2, Memory: 8}", "''"));
  CHECK(platform.server.requests("CreateJob").back()["ResourceConfig"]["ResourceQueueId"] ==
        "q-only");
  platform.user.write(".config/ml_task/config.yaml", "Profiles: {default: {DefaultQueue: other}}");
  CHECK_HAS(platform.refuses(6, task_file("{CPU: 2, Memory: 8}", "''")),
            "there is no queue `other`");
}

}  // namespace ml_task::test
