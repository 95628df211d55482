// How people call the vendor's CLI and read its output, through a link named `volc`.

#include <regex>

#include "tests/support/mock_server.hpp"
#include "tests/support/scripted_server.hpp"

namespace ml_task::test {
namespace {

struct VolcUser : User {
  VolcUser() {
    make_directories(home() / "bin");
    std::filesystem::create_symlink(binary_path(), home() / "bin/volc");
    environment["PATH"].insert(0, (home() / "bin:").native());
    write("code/train.py", "pass");
    write("task.yaml", task_file("ml.pni2.3xlarge", "gpu", "UserCodePath: code/\nTags: [a]"));
  }

  /// Requires success.
  std::string output_of(const std::string& script) {
    const Result result = shell("set -o pipefail; " + script);
    INFO(script);
    CHECK_EXIT(result, 0);
    return result.out;
  }
};

/// What the first group matches, or else the whole pattern.
std::string first_match(const std::string& text, const char* pattern) {
  std::smatch match;
  return std::regex_search(text, match, std::regex(pattern)) ? match[match.size() - 1].str() : "";
}

}  // namespace

TEST_CASE("every known parser of submit's output finds the id") {
  VolcUser user;
  const MockServer server(user);
  const Result result = user.shell("volc ml_task submit --conf=task.yaml");
  const std::string id = user.task_ids().at(0);
  const std::string both = result.err + result.out;
  CHECK(first_match(result.out, "task_id=(.*)(?=\n\n)") == id);
  CHECK(first_match(result.out, "创建任务成功,task_id=([a-z0-9-]+)") == id);
  CHECK(trim(result.out.substr(result.out.rfind("task_id=") + 8)) == id);
  CHECK(first_match(both, "task_id=([^ \n]*)") == id);
  CHECK(first_match(both, R"((t-\d{14}-[a-z0-9]+))") == id);
  CHECK(first_match(replace_all(both, id, ""), R"(t-\d{14}-[a-z0-9]+)").empty());
  CHECK(first_match(both, "task_id=(t-[A-Za-z0-9-]+)") == id);
  CHECK(first_match(both, R"(task_id\s*[:=]\s*(\S+))") == id);

  for (const char* const call :
       {"volc --log-level error ml_task submit --conf task.yaml --output json",
        "volc ml_task submit -c task.yaml -o Json",
        "volc ml_task submit --config=task.yaml --output-format json",
        "VOLC_DEFAULT_OUTPUT=json volc ml_task submit --job_config=task.yaml"}) {
    const Json reply = Json::parse(user.output_of(call));
    CHECK(reply["Id"] == user.task_ids().back());
  }
}

TEST_CASE("every known parser of get's and list's output finds its fields") {
  VolcUser user;
  const MockServer server(user, endless_tasks);
  const std::string id = user.shell("volc ml_task submit -c task.yaml --no-convert").task_id();
  user.environment["ID"] = id;
  user.await_status(id, "Running");
  CHECK(user.output_of("volc ml_task get --id $ID --output json --format Status") ==
        "[{\"Status\":\"Running\"}]\n");
  CHECK(user.output_of(R"(volc ml_task get --id $ID --output json | grep -o '"Status":"[^"]*"')") ==
        "\"Status\":\"Running\"\n");
  CHECK(Json::parse(user.output_of(
            "volc ml_task get --id $ID --output json --format Id,Name,Status,ExitCode"))[0]["Id"] ==
        id);
  CHECK(user.output_of("volc ml_task get -i $ID -o json --format Tags,NNode=n") ==
        "[{\"Tags\":[\"a\"],\"n\":1}]\n");
  const Json role =
      Json::parse(user.output_of("volc ml_task get -i $ID -o json"))[0]["TaskRoleSpecs"][0];
  CHECK(role["RoleReplicas"] == 1);
  CHECK(role["ResourceSpecId"] == "ml.pni2.3xlarge");
  CHECK(role["ResourceSpec"]["FlavorID"] == "ml.pni2.3xlarge");
  CHECK(first_match(user.output_of("echo q | volc ml_task get -i $ID"), R"(State: +(\w+))") ==
        "Running");

  const std::string help = user.output_of("volc ml_task get --helpformat");
  for (const std::string& field :
       split("Id JobId Name JobName CreateTime LaunchTime Start FinishTime End Tags EntrypointPath "
             "Framework ResourceQueueId Partition "
             "ExitCode Status Description Elapsed NNode Creator CreatorUserId Image Preemptible "
             "Priority TaskRoleSpecs",
             ' ')) {
    CHECK_HAS(help, field);
    CHECK(Json::parse(user.output_of("volc ml_task list -o json --format " + field))[0].contains(
        field));
  }
  const Json row = Json::parse(user.output_of(
      "volc ml_task list -n exam --showAllTasks --limit 200 --offset 0 -o json "
      "-s Queue,Staging,Running,Killing,Success,Failed,Killed,Initialized,Exception"))[0];
  for (const char* const key : {"JobId", "JobName", "Id", "Name", "Status", "Start", "Elapsed",
                                "Creator", "ResourceQueueId", "TaskRoleSpecs"}) {
    CHECK(row.contains(key));
  }
  CHECK(Json::parse(user.output_of("volc ml_task list -n $ID -o json")).size() == 1);
  CHECK(user.output_of("volc ml_task list -n absent -o json") == "[]\n");
  CHECK(Json::parse(user.output_of("volc ml_task instance list -i $ID -o json"))[0]["PodName"] ==
        id + "-worker-0");
  CHECK(user.output_of("volc ml_task logs --task $ID --instance worker_0 --log-file "
                       "'stdout&stderr' --start-time '2020-07-09 10:00:00'") == "started\n");
  CHECK(user.output_of("volc ml_task export -t $ID --config --code; ls ${ID}_code") ==
        id + ".yaml\n" + id + "_code/\ntrain.py\n");
  CHECK(user.output_of("volc ml_task cancel --id $ID") == "cancel success\n");
}

TEST_CASE("the argument lists of known wrappers are taken") {
  VolcUser user;
  const MockServer server(user);
  user.output_of(
      R"(volc ml_task submit --conf task.yaml --entrypoint 'cd x && run' --task_name n --resource_queue_name mixed --preemptible --priority 6)");
  user.output_of(
      "volc ml_task submit -conf task.yaml -n n -e run --set TaskRoleSpecs[0].RoleReplicas=2 --set "
      "TaskRoleSpecs[0].Flavor=ml.c2i.large "
      "--set TaskRoleSpecs[0].RoleName=worker -queue_name cpu -f MPI -i image:1 -d text "
      "--local_diff off -L --access_type Queue");
  const std::vector<Json> sent = server.creates();
  CHECK(sent.at(0)["ResourceConfig"]["Priority"] == 6);
  CHECK(sent.at(0)["ResourceConfig"]["Preemptible"] == true);
  CHECK(sent.at(1)["ResourceConfig"]["ResourceQueueId"] == cpu_queue);
  CHECK(sent.at(1)["ResourceConfig"]["Roles"][0]["Replicas"] == 2);
  CHECK(sent.at(1)["RuntimeConfig"]["Framework"] == "MPI");
  CHECK(user.output_of("volc ml_task upload --local_code_path code/ --region cn-beijing --timeout "
                       "60 --local_diff on --links")
            .starts_with("tos://"));
  CHECK(user.output_of("volc version").starts_with("volc/1.2.57 "));
  CHECK(user.output_of("volc ml_task template --path t.yaml --example true; volc ml_task validate "
                       "--strict t.yaml") == "t.yaml\nt.yaml: valid\n");
  CHECK(user.output_of("volc ml_task submit -c t.yaml -p local --follow")
            .ends_with("hello from WORKER 0\n"));
  CHECK_HAS(user.shell("volc ml_task template --example=false | volc ml_task validate -").err,
            "`TaskName` must not be empty");
}

TEST_CASE("a command that we lack goes to the vendor's binary if there is one") {
  VolcUser user;
  const Result alone = user.shell("volc ml_model list");
  CHECK(alone.status == 2);
  CHECK_HAS(alone.err, "volc.vendor");

  user.write(".volc/bin/volc", "#!/bin/sh\nprintf '%s|' \"$@\"; exit 9\n");
  const Result passed =
      user.shell("chmod +x .volc/bin/volc; volc --log-level error ml_model list --name 'a b'");
  CHECK(passed.status == 9);
  CHECK(passed.out == "--log-level|error|ml_model|list|--name|a b|");
  CHECK(user.shell("volc ml_task attach -t x").out == "ml_task|attach|-t|x|");
  user.write(".config/ml_task/config.yaml", "Profiles: {viewer: {ReadOnly: true}}\n");
  const Result refused = user.shell("ML_TASK_PROFILE=viewer volc ml_model delete");
  CHECK_EXIT(refused, 3);
  CHECK_HAS(refused.err, "profile `viewer` has `ReadOnly: true`");
  CHECK(refused.out.empty());
  CHECK_EXIT(user.shell("ML_TASK_PROFILE=absent volc ml_model list"), 9);
  CHECK(user.shell("volc upgrade").status == 2);
  CHECK(user.shell("ml_task ml_model list").status == 2);
  CHECK(user.shell("cp \"$(readlink bin/volc)\" .volc/bin/volc; volc ml_model list").status == 2);
}

TEST_CASE("list filters by owner and queue and time") {
  User user;
  const MockServer server(user, endless_tasks);
  user.submit(task_running("true"), {"-n", "mine"});
  user.submit(task_file("ml.pni2.3xlarge", "gpu"), {"-n", "on-gpu"});
  CHECK_EXIT(user.shell("VOLC_SESSION_TOKEN=2000002 ml_task submit -c task.yaml -n theirs"), 0);
  const auto names = [&](const Strings& options) {
    Strings found;
    for (const Json& job : user.run(Strings{"list", "-o", "json"} + options).json()) {
      found.push_back(job["Name"]);
    }
    std::ranges::sort(found);
    return join(found, " ");
  };
  CHECK(names({}) == "mine on-gpu theirs");
  CHECK(names({"--mine"}) == "mine on-gpu");
  CHECK(names({"--queue", "gpu"}) == "on-gpu theirs");
  CHECK(names({"--mine", "--queue", cpu_queue, "--since", "1h"}) == "mine");
  CHECK(names({"--until", "1h"}).empty());
  CHECK_EXIT(user.run({"list", "--queue", "nowhere"}), 6);
}

TEST_CASE("a task that another tool made private is exported as private") {
  User user;
  const ScriptedServer server(user, [](const std::string& request) {
    return result_reply(contains(request, "Action=GetCustomTask")
                            ? Json{{"AccessTypes", {"Private"}}, {"Tags", {"theirs"}}}
                            : Json{{"Id", "t-1"}});
  });
  const Json task = user.run({"export", "t-1", "--stdout", "-o", "json"}).json();
  CHECK(task["AccessType"] == "Private");
  CHECK(task["Tags"][0] == "theirs");
}

}  // namespace ml_task::test
