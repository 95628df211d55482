#include "tests/support/mock_server.hpp"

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

}  // namespace ml_task::test
