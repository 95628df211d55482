#include "tests/unit/server/server_rig.hpp"

#include "http/signing.hpp"

namespace ml_task::test {

server::Scenario eight_gpu_scenario() {
  server::Scenario scenario;
  for (const int gpus : {1, 4, 8}) {
    scenario.flavors.push_back({.id = "gpu" + std::to_string(gpus),
                                .family = "ml.a100",
                                .cpu = 10.0 * gpus,
                                .memory_gib = 100.0 * gpus,
                                .gpus = gpus,
                                .gpu_type = "A100"});
  }
  const server::Totals quota{.cpu = 1000, .memory_gib = 10'000, .gpus = {{"A100", 8}}};
  scenario.queues.push_back({.id = "q-1",
                             .name = "one",
                             .zone = "zone-a",
                             .state = "Running",
                             .quota = quota,
                             .offers = scenario.flavors});
  scenario.outcomes.push_back(
      {.start_after = std::chrono::seconds(1), .run_for = std::chrono::seconds(10)});
  return scenario;
}

Json quoted_json(const std::string& text) {
  return Json::parse(replace_all(text, "'", "\""));
}

Json create_job_request(const std::string& flavor, const std::string& patch) {
  Json request = quoted_json(R"({
    'Name': 'train',
    'ResourceConfig': {'ResourceQueueId': 'q-1', 'Roles': [{'Name': 'worker', 'Replicas': 1}]},
    'RuntimeConfig': {'Command': 'true', 'Framework': 'Custom',
                      'Image': {'Type': 'Public', 'Url': 'python:3.10'}}})");
  request["ResourceConfig"]["Roles"][0]["Resource"]["InstanceTypeId"] = flavor;
  request.merge_patch(quoted_json(patch));
  return request;
}

ServerRig::ServerRig(server::Scenario given) : scenario(std::move(given)) {
  restart();
}

void ServerRig::restart() {
  scheduler_.emplace(scenario, store, directory, /*execute=*/false);
  platform_.emplace(server::Platform{scenario, store, *scheduler_, directory});
  gateway_.emplace(*platform_, AccessKeys{.id = "id", .secret = "secret"}, std::nullopt);
}

server::Answer ServerRig::send(http::Request request, const std::string& service) {
  request.endpoint.authority = "127.0.0.1";
  // The signature has the time at which the test began, so that a test can let it grow old.
  http::sign(request, keys, {server::server_region, service}, FakeClock::start);
  return gateway_->handle(std::move(request));
}

server::Answer ServerRig::send_action(const std::string& action, const Json& body) {
  return send({.query = {{"Action", action}, {"Version", api_version}}, .body = body.dump()},
              "ml_platform");
}

Json ServerRig::call(const std::string& action, const Json& body) {
  const http::Response response = send_action(action, body).response;
  INFO(response.body);
  REQUIRE(response.status == 200);
  return Json::parse(response.body)["Result"];
}

std::string ServerRig::refusal(const std::string& action, const Json& body) {
  const Json reply = Json::parse(send_action(action, body).response.body);
  const JsonView error = JsonView(reply)["ResponseMetadata"]["Error"];
  return error.is_set() ? error["Code"].text() + ": " + error["Message"].text() : "";
}

std::string ServerRig::submit(const std::string& flavor, const std::string& patch) {
  return call("CreateJob", create_job_request(flavor, patch))["Id"];
}

void ServerRig::run(int seconds) {
  scheduler_->tick();
  for (int second = 0; second < seconds; ++second) {
    clock.advance(std::chrono::seconds(1));
    scheduler_->tick();
    scheduler_->tick();  // This one hands on the quota that the first has freed.
  }
}

server::JobRecord ServerRig::job(const std::string& id) {
  return store.find(id).value();
}

std::string ServerRig::states(const Strings& ids) {
  Strings names;
  for (const std::string& id : ids) {
    names.push_back(name_of(server::state_names, job(id).state));
  }
  return join(names, " ");
}

}  // namespace ml_task::test
