// Seeing what fits, and why a task waits or has ended.

#include <fmt/core.h>

#include <random>

#include "tests/support/mock_server.hpp"

namespace ml_task::test {
namespace {

std::string scenario(const std::string& name) {
  return *read_file(source_path("examples/scenarios/" + name + ".yaml"));
}

std::map<std::string, std::string> ids_by_name(User& user) {
  std::map<std::string, std::string> ids;
  for (const Json& job : user.run({"list", "--all", "-o", "json"}).json()) {
    ids[job["JobName"]] = job["JobId"];
  }
  return ids;
}

Json why(User& user, const std::string& id) {
  return user.run({"why", id, "-o", "json"}).json();
}

Json planned_resource(const Result& dry_run) {
  return dry_run.json()["Request"]["ResourceConfig"]["Roles"][0]["Resource"];
}

}  // namespace

TEST_CASE("why names each reason to wait") {
  User user;
  const MockServer server(user, scenario("waiting"));
  const auto ids = ids_by_name(user);
  for (const auto& [code, words] :
       std::map<std::string, std::string>{{"short-of-quota", "needs 8, 4 free, short by 4"},
                                          {"behind-others", ids.at("short-of-quota")},
                                          {"no-whole-machine", "1 whole machine of 8 GPUs"},
                                          {"queue-paused", "paused"},
                                          {"queue-over-quota", "over its quota"},
                                          {"never-fits", "can never start"},
                                          {"old-style", "named flavors"}}) {
    const Json explanation = why(user, ids.at(code));
    INFO(explanation.dump());
    CHECK(explanation["Inferred"][0]["Code"] == code);
    CHECK_HAS(explanation["Inferred"][0]["Message"].get<std::string>(), words);
    CHECK(explanation["PlatformSays"][0] == "its state is Queueing");
    CHECK_EXIT(user.shell(explanation["Next"][0].get<std::string>() +
                          (code == "old-style" ? " --yes" : "")),
               0);
  }
  const std::string text = user.run({"why", ids.at("queue-paused")}).out;
  CHECK(text.find("The platform says:") < text.find("ml_task infers:"));
  CHECK_HAS(text, "it should start now in queue");
}

TEST_CASE("a dry run and the queue agree on who passes whom") {
  User user;
  const MockServer server(user, std::string(endless_tasks) + R"(
Queues:
  - {Id: q-20240701000000-line1, Name: line, DefaultPriority: 2, PersonalQuota: {CPU: 999, Memory: 9999, GPUs: {Tesla-A100-80G: 1}},
     Quota: {CPU: 240, Memory: 4000, GPUs: {Tesla-A100-80G: 8}}, Used: {GPUs: {Tesla-A100-80G: 4}}}
Tasks: [{Name: large, Queue: line, Flavor: ml.pni2.28xlarge, Priority: 3, Reserved: true, User: "7"}])");
  const std::string task = task_file("{Family: ml.pni2, CPU: 13, Memory: 234, GPUNum: 1}", "line");
  const Strings dry{"--dry-run", "-o", "json"};
  const Strings as_high{"--priority", "3"};
  CHECK(user.submit(task, dry).json()["StartsNow"] == false);
  CHECK(user.submit(task, dry + as_high).json()["StartsNow"] == true);

  const std::string usual = user.submit(task).task_id();
  user.await_status(user.submit(task, as_high).task_id(), "Running");
  CHECK_HAS(why(user, usual)["Inferred"][0]["Message"].get<std::string>(), "reserves resources");

  CHECK_EXIT(user.run({"update", usual, "--priority", "3"}), 0);
  const Json reason = why(user, usual)["Inferred"][0];
  CHECK(reason["Code"] == "unexplained");
  CHECK_HAS(reason["Message"].get<std::string>(), "personal quota");
}

TEST_CASE("why names each way to end and its advice can be run") {
  User user;
  const MockServer server(user, scenario("endings"));
  const std::string task = task_file("ml.pni2.3xlarge", "gpu");
  user.submit(task, {"-n", "deadline", "--set", "ActiveDeadlineSeconds=1"});
  user.run({"cancel", user.submit(task, {"-n", "cancelled"}).task_id()});
  const auto ids = ids_by_name(user);
  CHECK(ids.size() == 7);
  for (const auto& [code, id] : ids) {
    user.run({"wait", id});
    const Json explanation = why(user, id);
    INFO(explanation.dump());
    CHECK(explanation["Inferred"][0]["Code"] == code);
    CHECK_EXIT(user.shell(explanation["Next"][0]), 0);
  }
  CHECK_HAS(why(user, ids.at("out-of-memory"))["Next"][0].get<std::string>(), "--memory 468");
}

TEST_CASE("queue show and queue list tell what is used and by whom") {
  User user;
  const MockServer server(user, scenario("waiting"));
  const std::string text = user.run({"queue", "show", "视觉训练"}).out;
  CHECK_HAS(text, "███████████████░░░░░  12/16");
  CHECK(text.find("多模态") < text.find("Waiting: 2"));
  CHECK(text.find("short-of-quota") < text.find("behind-others"));
  CHECK_HAS(user.run({"queue", "show", "scattered"}).out,
            "0 whole machines of 8 GPUs idle, 100% fragmented");
  CHECK_HAS(user.run({"queue", "show", "over"}).out, "2 over");
  CHECK_HAS(user.run({"queue", "list"}).out, "4/16 Tesla-A100-80G");
  CHECK(user.run({"queue", "list", "-o", "json"}).json().size() == 6);
  CHECK_EXIT(user.run({"queue", "show", "nowhere"}), 6);
}

TEST_CASE("queue options and flavors list sizes with prices") {
  User user;
  CHECK_HAS(user.run({"flavors", "--offline", "--gpus", "8"}).out, "ml.hpcpni2l.28xlarge");
  user.write("new.yaml", task_file("ml.brand-new.3xlarge", "gpu"));
  CHECK_EXIT(user.run({"validate", "--strict", "new.yaml"}), 0);
  user.write("slip.yaml", task_file("ml.pni2.3xlrage", "gpu"));
  CHECK_HAS(user.run({"validate", "slip.yaml"}).err, "ml.pni2.3xlarge");

  const MockServer server(user);
  const Json offers =
      user.run({"queue", "options", "gpu", "--gpus", "1", "--family", "ml.pni2", "-o", "json"})
          .json();
  REQUIRE(offers.size() == 2);
  CHECK(offers[0]["CPU"] == 8);
  CHECK(offers[0]["PricePerHour"] > 0);
  CHECK(user.run({"queue", "options", "mixed", "--gpus", "8", "-o", "json"}).out == "[]\n");
  CHECK_HAS(user.run({"submit", "-c", "slip.yaml"}).err, "ml.pni2.3xlarge");
}

TEST_CASE("a dry run reads as a plan") {
  User user;
  const MockServer server(user, scenario("waiting"));
  const std::string task = task_file("ml.pni2.14xlarge", "over", "ActiveDeadlineSeconds: 2h");
  const Json plan = user.submit(task, {"--dry-run", "-o", "json"}).json();
  CHECK(plan["StartsNow"] == false);
  CHECK(plan["OtherQueues"] == Json{"scattered", "small"});  // only a reservation cannot be passed
  CHECK(plan["Total"]["CPU"] == 52);
  CHECK(plan["CostAtDeadline"].get<double>() ==
        doctest::Approx(2 * plan["CostPerHour"].get<double>()));
  const std::string text = user.submit(task, {"--dry-run", "--queue_name", "small"}).out;
  CHECK_HAS(text, "in place of ml.pni2.14xlarge");
  CHECK_HAS(text, "4 Tesla-A100-80G GPUs, of 4 free");
  CHECK_HAS(text, "Starts:   now\nRoom in:  scattered");
  CHECK(server.creates().empty());
}

TEST_CASE("size options pick the smallest offer or else a flavor") {
  User user;
  const std::string task = task_file("ml.pni2.3xlarge", "gpu");
  const Strings dry{"--dry-run", "-o", "json"};
  {
    const MockServer server(user);
    const Result three = user.submit(task, dry + Strings{"--gpus", "3"});
    CHECK(planned_resource(three)["FlexibleResourceClaim"]["GpuCount"] == 4);
    CHECK_HAS(three.err, "4 GPUs, 52 cores, 937 GiB");
    CHECK(planned_resource(user.submit(
              task, dry + Strings{"--memory", "100Gi"}))["FlexibleResourceClaim"]["Cpu"] == 8);
    CHECK_HAS(user.submit(task, dry + Strings{"--gpus", "2", "--access_type", "Private"}).out,
              "ml.pni2.7xlarge");
    CHECK_EXIT(user.submit(task, {"--cpu", "500"}), 3);
    CHECK_EXIT(user.submit(task, {"--memory", "lots"}), 2);
  }
  User outsider;
  const MockServer server(outsider, "Allowlisted: false");
  CHECK(planned_resource(outsider.submit(task, dry + Strings{"--gpus", "2"}))["InstanceTypeId"] ==
        "ml.pni2.7xlarge");
}

TEST_CASE("saved queue facts give the full check without credentials") {
  User user;
  const MockServer server(user);
  CHECK_EXIT(user.run({"queue", "options", "gpu", "--save", "facts.json"}), 0);
  User pipeline;
  pipeline.write("facts.json", user.read("facts.json"));
  const auto check = [&](const std::string& task) {
    return pipeline.run(
        {"validate", "--queue-facts", "facts.json", pipeline.write("task.yaml", task)});
  };
  CHECK_EXIT(check(task_file("{Family: ml.pni2, CPU: 13, Memory: 234, GPUNum: 1}", "gpu")), 0);
  const Result refused =
      check(task_file("{Family: ml.pni2, CPU: 14, Memory: 234, GPUNum: 1}", "gpu"));
  CHECK_EXIT(refused, 3);
  CHECK_HAS(refused.err, "combination-not-offered");
  CHECK(check(task_running("true")).status != 0);
  pipeline.write("facts.json", "{\"Version\": 2}");
  CHECK_EXIT(check(task_running("true")), 2);
}

TEST_CASE("every size that is suggested or picked passes the check") {
  User user;
  const MockServer server(user);
  std::mt19937 random(5);
  int suggestions = 0;
  for (int round = 0; round < rounds(25, 400); ++round) {
    const std::string queue = Strings{"cpu", "gpu", "mixed"}[random() % 3];
    const std::string family = Strings{"ml.pni2", "ml.hpcpni2l", "ml.g3i"}[random() % 3];
    const auto gpus = family == "ml.g3i" ? 0 : random() % 9;
    const auto cpu = 1 + random() % 110;
    const auto memory = 1 + random() % 1900;
    const std::string task = task_file(
        fmt::format("{{Family: {}, CPU: {}, Memory: {}, GPUNum: {}}}", family, cpu, memory, gpus),
        queue);
    INFO(task);
    for (const std::string& line : split(user.submit(task, {"--dry-run"}).err, '\n')) {
      if (trim(line).starts_with("ResourceSpec: {")) {
        CHECK_EXIT(user.submit(task_file(line.substr(line.find('{')), queue), {"--dry-run"}), 0);
        ++suggestions;
      }
    }
    const Result sized = user.submit(task, {"--dry-run", "-o", "json", "--cpu", std::to_string(cpu),
                                            "--gpus", std::to_string(gpus)});
    if (sized.status == 0) {
      const Json claim = planned_resource(sized)["FlexibleResourceClaim"];
      CHECK(claim["Cpu"] >= cpu);
      CHECK(claim.value("GpuCount", 0U) >= gpus);
    } else {
      CHECK_HAS(sized.err, "[no-size]");
    }
  }
  CHECK(suggestions > affordable(10));
  CHECK_HAS(user.submit(task_file("ml.g3a.large", "cpu"), {"--gpus", "2", "--memory", "300"}).err,
            "has no size with at least 2 GPUs, 300 GiB [no-size]");
}

TEST_CASE("queue audit reports each caveat") {
  User user;
  const MockServer server(user, scenario("after_the_move"));
  const auto ids = ids_by_name(user);
  const auto audit = [&](const Strings& operands) {
    Strings found;
    const Json report = user.run(Strings{"queue", "audit", "-o", "json"} + operands).json();
    for (const Json& finding : report["Findings"]) {
      found.push_back(finding["Code"].get<std::string>() + ' ' +
                      finding["Subject"].get<std::string>());
    }
    return join(found, ", ");
  };
  user.write("gpu.yaml", task_file("ml.pni2.3xlarge", "gpu"));
  user.write("cpu.yaml", task_file("ml.g3i.8xlarge", "mixed"));
  user.write("huge.yaml",
             replace_all(task_file("ml.pni2.28xlarge", "full"), "Replicas: 1", "Replicas: 3"));
  CHECK(audit({"gpu", "gpu.yaml"}) ==
        fmt::format("shrinks gpu.yaml, stuck {}, stuck {}, never-fits {}", ids.at("stuck"),
                    ids.at("stuck-too"), ids.at("too-large")));
  CHECK(audit({"mixed", "cpu.yaml"}) == "no-match cpu.yaml");
  user.write("same_size.yaml", task_file("ml.g3a.large", "mixed"));
  CHECK(audit({"mixed", "same_size.yaml"}).empty());
  CHECK(audit({"full", "huge.yaml"}) == "shrinks huge.yaml, never-fits huge.yaml, over-quota full");
  CHECK(user.run({"queue", "audit", "mixed"}).out == "None of the caveats applies.\n");
}

TEST_CASE("audit --resubmit creates a copy before it stops the caller's stuck task") {
  User user;
  const MockServer server(
      user, scenario("after_the_move") + "Faults: [{Action: CreateJob, Kind: Deny, Times: 1}]");
  const auto ids = ids_by_name(user);
  CHECK_HAS(user.run({"queue", "audit", "gpu", "--resubmit"}).err, "--yes");
  CHECK(user.run({"queue", "audit", "gpu", "--resubmit", "--yes"}).status != 0);
  CHECK(server.requests("StopJob").empty());

  const Json replaced =
      user.run({"queue", "audit", "gpu", "--resubmit", "--yes", "-o", "json"}).json()["Replaced"];
  REQUIRE(replaced.size() == 1);
  user.await_status(replaced[0]["CopyId"], "Running");
  CHECK(user.field(ids.at("stuck"), "Status") == "Killed");
  CHECK(user.field(ids.at("stuck-too"), "Status") == "Queue");
}

}  // namespace ml_task::test
