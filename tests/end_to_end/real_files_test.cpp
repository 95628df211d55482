// Task files that people have published, against an independent reading of each.

#include <set>

#include "tests/support/mock_server.hpp"

namespace ml_task::test {
namespace {

struct RealFiles {
  explicit RealFiles(const Path& listing)
      : folder(listing.parent_path()), expected(Json::parse(*read_file(listing))) {}

  Json report(const std::string& name) {
    return user.run({"validate", folder / name, "-o", "json"}).json().at(0);
  }

  /// Whether it is a whole task for the vendor's CLI, with nothing to fill in.
  [[nodiscard]] bool is_complete(const std::string& name) const {
    const JsonView file = JsonView(expected)[name];
    const std::vector<JsonView> roles = file["roles"].items();
    return file["valid_yaml"].flag() && !file["is_template"].flag() &&
           file["name_key"].text() == "TaskName" && std::ranges::all_of(roles, [](JsonView role) {
             return role["flavor_key"].text() == "Flavor";
           });
  }

  Path folder;
  Json expected;
  User user;
};

void check_reading(const Json& task, const Json& expected) {
  CHECK(task["TaskName"] == expected["name"]);
  CHECK(task["Entrypoint"] == expected["entrypoint"]);
  CHECK(to_lower(task["Framework"].get<std::string>())
            .starts_with(to_lower(expected["framework"].get<std::string>())));
  CHECK(task["Envs"].size() == expected["env_count"]);
  CHECK(task["Storages"].size() == expected["storage_count"]);
  for (const auto& [key, value] : expected["queue"].items()) {
    CHECK(task[key] == value);
  }
  REQUIRE(task["TaskRoleSpecs"].size() == expected["roles"].size());
  for (std::size_t i = 0; i < expected["roles"].size(); ++i) {
    const Json& role = task["TaskRoleSpecs"][i];
    const Json& wanted = expected["roles"][i];
    CHECK(role["RoleName"] == wanted["name"]);
    CHECK(role["RoleReplicas"] == wanted["replicas"]);
    CHECK(role["Flavor"] == wanted["flavor"]);
    for (const std::string& key : JsonView(wanted)["resource_spec"].keys()) {
      CHECK(role["ResourceSpec"][key] == wanted["resource_spec"][key]);
    }
  }
}

/// One queue, which the task names and whose offers are its own requests.
std::string scenario_for(const Json& task) {
  Json queue{
      {"Id", task["ResourceQueueID"].get<std::string>().empty() ? "q-1" : task["ResourceQueueID"]},
      {"Name", task.value("ResourceQueueName", "only")},
      {"Offers", Json::array()}};
  for (const Json& role : task["TaskRoleSpecs"]) {
    if (role.contains("ResourceSpec")) {
      queue["Offers"].push_back(role["ResourceSpec"]);
    }
  }
  return Json{{"Queues", Json::array({queue})}}.dump();
}

}  // namespace

TEST_CASE("each complete real file reads as expected and comes back whole from the server") {
  const std::optional<Path> listing = shared_file_or_skip("data/tasks/expected.json");
  if (!listing) {
    return;
  }
  RealFiles files(*listing);
  int complete = 0;
  for (const auto& [name, expected] : files.expected.items()) {
    if (!files.is_complete(name)) {
      continue;
    }
    INFO(std::string(name));
    ++complete;
    const Json report = files.report(name);
    REQUIRE(report["Valid"] == true);
    CHECK_LACKS(report.dump(), "unfilled-template");
    Json task = report["Task"];
    check_reading(task, expected);

    User user;
    const MockServer server(user, scenario_for(task));
    Strings submit{"submit", "-c", files.folder / name};
    if (!task["UserCodePath"].get<std::string>().empty()) {
      submit = submit + Strings{"--cp", user.write("code/run.sh", "true")};
    }
    if (task.value("AccessType", "") == "Private" &&
        task["TaskRoleSpecs"][0].contains("ResourceSpec")) {
      CHECK_EXIT(user.run(submit), 3);
      submit.emplace_back("--ignore-access-type");
    }
    Json exported =
        user.run({"export", user.run(submit).task_id(), "--stdout", "-o", "json"}).json();
    // What a submit works out: the queue's id, where the code is, and the only file system.
    for (Json* const one : {&task, &exported}) {
      for (const char* const key : {"ResourceQueueID", "ResourceQueueName", "UserCodePath"}) {
        one->erase(key);
      }
      for (Json& storage : (*one)["Storages"]) {
        storage.erase("VepfsId");
      }
    }
    CHECK(exported.dump(1) == task.dump(1));
  }
  CHECK(complete == 19);
}

TEST_CASE("each other real file draws a message with a line and a cause") {
  const std::optional<Path> listing = shared_file_or_skip("data/tasks/expected.json");
  if (!listing) {
    return;
  }
  RealFiles files(*listing);
  const std::set<std::string> causes{"syntax", "duplicate-key", "missing-key", "unfilled-template"};
  for (const auto& [name, expected] : files.expected.items()) {
    if (files.is_complete(name)) {
      continue;
    }
    const Json report = files.report(name);
    INFO(std::string(name) << report["Diagnostics"].dump(1));
    const auto found = std::ranges::find_if(
        report["Diagnostics"], [&](const Json& one) { return causes.contains(one["Code"]); });
    REQUIRE((found != report["Diagnostics"].end()));
    CHECK((*found)["Line"] > 0);
    if ((*found)["Code"] == "syntax") {
      CHECK((*found)["Line"] == expected["error"]["line"]);
    }
    if (!expected["variable_placeholders"].empty() || !expected["is_template"]) {
      CHECK(report["Valid"] == false);
    }
  }
}

}  // namespace ml_task::test
