#include "tests/support/mock_server.hpp"

namespace ml_task::test {

TEST_CASE("a private task with a named flavor goes through the older API and stays private") {
  User user;
  const MockServer server(user);
  const std::string task = task_file("ml.pni2.3xlarge", "mixed", "AccessType: Private\nTags: [a]");
  CHECK_HAS(user.submit(task, {"--set", "TaskRoleSpecs[0].RoleReplicas=5"}).err, "[over-quota]");
  const Result result = user.submit(task, {"--ignore-access-type"});
  CHECK_HAS(result.err,
            "expected to shrink it\n  before: ml.pni2.3xlarge (1 GPU, 14 cores, 245 GiB)\n  after: "
            " ml.pni2 (1 GPU, 13 cores, 234 GiB)");
  CHECK(server.requests("CreateJob").empty());
  const Json sent = server.requests("CreateCustomTask").at(0);
  CHECK(sent["EnableRangeType"] == "Private");
  CHECK(sent["AccessTypes"].dump() == R"(["Private"])");
  CHECK(sent["Tags"].dump() == R"(["a"])");
  CHECK(sent["TaskRoleSpecs"][0]["ResourceSpec"]["FlavorID"] == "ml.pni2.3xlarge");
  CHECK_HAS(user.run({"export", result.task_id(), "--stdout"}).out, "AccessType: \"Private\"");

  user.environment["VOLC_SESSION_TOKEN"] = "2000002";
  CHECK_EXIT(user.run({"get", result.task_id()}), 6);
  CHECK(user.task_ids().empty());
}

TEST_CASE("every setting comes back from the older API too") {
  User user;
  const MockServer server(user);
  user.write("task.yaml", *read_file(source_path("tests/data/every_key.yaml")));
  CHECK_EXIT(
      user.shell(
          R"(sed -i -E '/^ +ResourceSpec/d; s/, ResourceSpec: \{[^}]*\}//; s/custom/ml.g3a.large/; /^Args/d; s/Public/Queue\nAccessUsers: [7]/' task.yaml)"),
      0);
  const Json given = user.run({"validate", "task.yaml", "-o", "json"}).json()[0]["Task"];
  const std::string id = user.run({"submit", "-c", "task.yaml"}).task_id();
  CHECK(server.requests("CreateCustomTask").at(0)["AccessUserIds"].dump() == "[7]");
  CHECK(user.run({"export", id, "--stdout", "-o", "json"}).json().dump(1) == given.dump(1));
}

TEST_CASE("a private flexible task is refused unless that is to be ignored") {
  User user;
  const MockServer server(user);
  const std::string task = task_running("true", "AccessType: Private");
  const Result refused = user.submit(task);
  CHECK(refused.status == 3);
  CHECK_HAS(refused.err, "ML_TASK_IGNORE_ACCESS_TYPE");
  CHECK(server.exchanges().empty());
  const Result validated = user.run({"validate", "task.yaml"});
  CHECK(validated.status == 0);
  CHECK_HAS(validated.err, "[needs-named-flavor]");
  user.environment["ML_TASK_IGNORE_ACCESS_TYPE"] = "1";
  CHECK_HAS(user.submit(task).err, "`AccessType: Private` is ignored");
  CHECK(user.task_ids().size() == 1);
}

TEST_CASE("a BytePS task runs with its roles' variables and ends with its workers") {
  User user;
  const std::string roles =
      "  - {RoleName: server, RoleReplicas: 2, Flavor: ml.g3a.large}\n  - {RoleName: scheduler, "
      "RoleReplicas: 1, Flavor: ml.g3a.large}\n";
  const Result result = user.submit(
      task_file("ml.g3a.large", "cpu", roles + "Framework: BytePS"),
      {"-p", "local", "--follow", "-e",
       "echo $DMLC_ROLE $DMLC_NUM_SERVER $DMLC_PS_ROOT_URI; [ $DMLC_ROLE = worker ] || sleep 600"});
  CHECK_EXIT(result, 0);
  CHECK(result.out.ends_with("\nworker 2 127.0.0.1\n"));
}

TEST_CASE("a vePFS mount without an id takes the only file system or draws a warning") {
  const std::string task = task_running("true", "Storages: [{Type: Vepfs, MountPath: /data}]");
  for (const auto& [file_systems, message, id] :
       std::vector<std::tuple<std::string, std::string, std::string>>{
           {"[vepfs-1]", "so it takes vepfs-1", "vepfs-1"},
           {"[vepfs-1, vepfs-2]", "`vepfs-1` or `vepfs-2`", ""},
           {"[]", "[incomplete-storage]", ""}}) {
    User user;
    const MockServer server(user, "FileSystems: " + file_systems);
    CHECK_HAS(user.submit(task, {"--no-check"}).err, message);
    CHECK(server.creates().at(0)["StorageConfig"]["Storages"][0]["Config"]["Vepfs"].value(
              "Id", "") == id);
  }
}

}  // namespace ml_task::test
