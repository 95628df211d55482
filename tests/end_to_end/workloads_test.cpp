#include "tests/support/mock_server.hpp"
#include "tests/support/scripted_server.hpp"

namespace ml_task::test {
namespace {

std::string example(const std::string& kind) {
  return *read_file(source_path("examples/workloads/" + kind + ".yaml"));
}

Json free_gpus(User& user) {
  return user.run({"queue", "show", "gpu", "-o", "json"}).json()["Free"]["GPUs"]["Tesla-A100-80G"];
}

}  // namespace

TEST_CASE("dev boxes and services count against the quota until they are stopped") {
  User user;
  const MockServer server(user);
  for (const auto& [kind, gpus] : std::map<std::string, int>{{"devbox", 1}, {"service", 2}}) {
    const std::string id =
        user.run({kind, "create", "-c", "-", "-o", "json"}, example(kind)).json()["Id"];
    CHECK(user.run({kind, "get", id, "-o", "json"}).json()[0]["Status"] ==
          (kind == "devbox" ? "Running" : "Inservice"));
    CHECK_HAS(user.run({kind, "list"}).out, id);
    CHECK(free_gpus(user) == 16 - gpus);
    CHECK_EXIT(user.run({kind, "stop", id}), 0);
    CHECK(free_gpus(user) == 16);
    if (kind == "devbox") {
      CHECK_EXIT(user.run({kind, "start", id}), 0);
      CHECK(free_gpus(user) == 15);
      CHECK_EXIT(user.run({kind, "stop", id}), 0);
    }
    CHECK_EXIT(user.run({kind, "delete", id}), 0);
    CHECK_EXIT(user.run({kind, "get", id}), 6);
  }
}

TEST_CASE("dev boxes and services go through the resource rules") {
  User user;
  const MockServer server(user, "Faults: [{Action: CreateDevInstance, Kind: LoseReply}]");
  const auto create = [&](const std::string& kind, const char* from, const char* to) {
    return user.run(
        {kind, "create", "-c", user.write("file.yaml", replace_all(example(kind), from, to))});
  };
  const Result odd = create("devbox", "CPU: 13", "CPU: 14");
  CHECK_EXIT(odd, 3);
  CHECK_HAS(odd.err, "file.yaml:7:1: error: queue `gpu` does not offer");
  CHECK_EXIT(create("service", "Replicas: 2", "Replicas: 17"), 3);
  CHECK_EXIT(create("service", "Entrypoint", "Entrypiont"), 2);
  CHECK_EXIT(create("devbox", "notebook", "once"), 7);
  CHECK(server.requests("CreateDevInstance").size() == 1);
}

TEST_CASE("a dev box asks for its ssh port and is held to the platform's limits") {
  User user;
  const MockServer server(user);
  const auto create = [&](const std::string& file, const Strings& options = {}) {
    return user.run(Strings{"devbox", "create", "-c", user.write("box.yaml", file)} + options);
  };
  CHECK_EXIT(create(example("devbox") + "ProjectName: vision"), 0);
  const Json request = server.requests("CreateDevInstance").at(0);
  CHECK(request["ProjectName"] == "vision");
  CHECK(
      request["Ports"][0].dump() ==
      R"({"Name":"SSH连接","Type":"system","InternalPort":2222,"EnablePublicNetworkAccess":true})");

  const std::string small_disk = replace_all(example("devbox"), "Size: 100", "Size: 19");
  for (const auto& [file, words] : std::map<std::string, std::string>{
           {small_disk, "box.yaml:8:13: error: a dev box's disk has at least 20 GiB"},
           {replace_all(example("devbox"), "notebook", std::string(65, 'n')), "limit is 64"},
           {replace_all(example("devbox"), "notebook", "a.b"), "cannot hold `.`"},
           {example("devbox") + "Description: " + std::string(201, 'd'), "limit is 200"}}) {
    const Result refused = create(file);
    CHECK_EXIT(refused, 3);
    CHECK_HAS(refused.err, words);
  }
  CHECK(server.requests("CreateDevInstance").size() == 1);
  CHECK_EXIT(create(small_disk, {"--no-check"}), 0);
}

TEST_CASE("a dev box's ssh port is found under either of the vendor's names") {
  for (const char* const name : {"SSH连接", "SSH远程开发"}) {
    User user;
    const auto port = [](const char* port_name, int inside, int outside) {
      return Json{{"Name", port_name},
                  {"EniPort", inside},
                  {"ExternalIp", "127.0.0.1"},
                  {"ExternalPort", outside}};
    };
    const ScriptedServer server(user, [&](const std::string& /*request*/) {
      return result_reply(
          {{"Id", "di-1"},
           {"Status", {{"State", "Running"}}},
           {"Ports", {port("WebIDE", 10'000, 1), port(name, 2222, 2), port("git", 22, 3)}}});
    });
    user.write("bin/ssh", "#!/bin/sh\necho \"$*\" >>\"$HOME/ssh_calls\"; exit 1\n");
    user.write("work/train.py", "");
    user.shell(
        "chmod +x bin/ssh; cd work; PATH=$HOME/bin:$PATH ml_task debug train.py --devbox di-1 "
        "--port 0");
    CHECK_HAS(user.read("ssh_calls"), "-p 2 -- 127.0.0.1");
  }
}

}  // namespace ml_task::test
