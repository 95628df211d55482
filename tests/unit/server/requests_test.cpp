// Which requests the server accepts, and what it answers.

#include <fmt/core.h>

#include "tests/unit/server/server_rig.hpp"

namespace ml_task::test {

using namespace std::chrono_literals;

TEST_CASE("server: a malformed CreateJob is refused by the name of its parameter") {
  struct Row {
    const char* pointer;
    std::string value;
    const char* refusal;
  };
  ServerRig rig;
  for (const Row& row : std::vector<Row>{
           {"/Name", "'" + std::string(201, 'n') + "'", "not valid: Name"},
           {"/Description", "'" + std::string(501, 'd') + "'", "not valid: Description"},
           {"/ResourceConfig/Priority", "10", "not valid: Priority"},
           {"/ResourceConfig/Priority", "'4'", "not valid: Priority"},
           {"/ResourceConfig/MaxRuntimeSeconds", "-1", "not valid: MaxRuntimeSeconds"},
           {"/ResourceConfig/ResourceQueueId", "'q-9'", "resource queue q-9 does not exist"},
           {"/ResourceConfig/Roles", "[]", "ResourceConfig.Roles is missing"},
           {"/ResourceConfig/Roles/0/Name", "'a b'", "not valid: Roles.Name"},
           {"/ResourceConfig/Roles/1",
            "{'Name': 'worker', 'Replicas': 1, 'Resource': {'InstanceTypeId': 'gpu1'}}",
            "not valid: Roles.Name"},
           {"/ResourceConfig/Roles/0/Replicas", "0", "not valid: Replicas"},
           {"/ResourceConfig/Roles/0/Replicas", "9", "QuotaExceeded"},
           {"/ResourceConfig/Roles/0/Resource/Type", "'Spot'", "not valid: Resource.Type"},
           {"/ResourceConfig/Roles/0/Resource/InstanceTypeId", "'gpu3'", "InstanceTypeId gpu3"},
           {"/ResourceConfig/Roles/0/Resource/ZoneId", "'zone-b'", "not valid: ZoneId"},
           {"/RuntimeConfig/Command", "''", "Command is missing"},
           {"/RuntimeConfig/Command", "7", "not valid: Command"},
           {"/RuntimeConfig/Framework", "'PyTorchDDP'", "not valid: Framework"},
           {"/RuntimeConfig/Image/Url", "null", "Url is missing"},
           {"/RuntimeConfig/Envs", "[{'Name': 'A=B'}]", "not valid: Envs.Name"},
           {"/StorageConfig/Storages", "[{'Type': 'Nas', 'MountPath': 'data'}]",
            "not valid: MountPath"},
           {"/DryRun", "true", "DryRunOperation"},
       }) {
    Json request = create_job_request();
    request[Json::json_pointer(row.pointer)] = quoted_json(row.value);
    CHECK_HAS(rig.refusal("CreateJob", request), row.refusal);
  }
  CHECK(rig.store.list({}).total == 0);

  // The limit counts characters, not bytes.
  const std::string long_name = replace_all(std::string(200, 'n'), "n", "训");
  CHECK(rig.job(rig.submit("gpu1", "{'Name': '" + long_name + "'}")).spec->name == long_name);
}

TEST_CASE("server: a flexible claim is checked against the account and the offers") {
  ServerRig rig;
  const auto refusal_of = [&](const std::string& claim) {
    Json request = create_job_request();
    request["ResourceConfig"]["Roles"][0]["Resource"] = {
        {"FlexibleResourceClaim", quoted_json(claim)}};
    return rig.refusal("CreateJob", request);
  };
  const std::string offered = "{'Family': 'ml.a100', 'Cpu': 10, 'MemoryGiB': 100, 'GpuCount': 1}";
  const std::string unoffered = replace_all(offered, "10,", "11,");
  CHECK_HAS(refusal_of("{'Cpu': 0, 'MemoryGiB': 1}"), "not valid: Cpu");
  CHECK_HAS(refusal_of("{'Cpu': 1}"), "not valid: MemoryGiB");
  CHECK_HAS(refusal_of("{'Cpu': 1, 'MemoryGiB': 1, 'GpuCount': 1}"), "not valid: Family");
  CHECK_HAS(refusal_of(replace_all(offered, "1}", "0.5}")), "not valid: GpuCount");
  CHECK_HAS(refusal_of(replace_all(offered, "1}", "9}")), "not valid: GpuCount");
  CHECK(refusal_of(unoffered) == "");
  CHECK(rig.store.live_jobs().at(0).spec->demand().gpus_of("A100") == 1);

  rig.scenario.enforce_offers = true;
  CHECK(refusal_of(offered) == "");
  CHECK_HAS(refusal_of(unoffered), "not valid: FlexibleResourceClaim");
  rig.scenario.allowlisted = false;
  CHECK_HAS(refusal_of(offered), "Customized resource spec is not allowed");
}

TEST_CASE("server: mounts of the same data share a volume inside the storage folder") {
  struct Row {
    const char* type;
    const char* config;
    const char* volume;
  };
  for (const Row& row : std::vector<Row>{
           {"Tos", "{'Tos': {'Bucket': 'b', 'Prefix': '/p//q/'}}", "Tos/b/p/q"},
           {"Cfs", "{'Cfs': {'Tos': {'Bucket': 'b', 'Prefix': 'p/q'}}}", "Tos/b/p/q"},
           {"Vepfs", "{'Vepfs': {'Id': 'v1', 'SubPath': './s'}}", "Vepfs/v1/s"},
           {"VepfsAP", "{'Vepfs': {'Id': 'v1', 'SubPath': 's'}}", "Vepfs/v1/s"},
           {"Vepfs", "{}", "Vepfs/default"},
           {"Nas", "{'Nas': {'Addr': 'host:/a'}}", "Nas/host%3A%2Fa"},
           {"Nas", "{'Nas': {'Id': '..', 'SubPath': '../x'}}", "Nas/%2E%2E/%2E%2E/x"},
       }) {
    const Json request = create_job_request(
        "gpu1",
        fmt::format("{{'StorageConfig': {{'Storages': [{{'Type': '{}', 'MountPath': '/data', "
                    "'Config': {}}}]}}}}",
                    row.type, row.config));
    CHECK(server::parse_job_spec(JsonView(request)).mounts.at(0).volume == row.volume);
  }
}

TEST_CASE("server: a request needs a fresh signature with the server's keys") {
  ServerRig rig;
  const auto refusal = [&] { return rig.refusal("ListJobs", Json::object()); };
  rig.clock.advance(15min);
  REQUIRE(refusal() == "");
  SUBCASE("another key") {
    rig.keys.id = "other";
    CHECK_HAS(refusal(), "InvalidAccessKey");
  }
  SUBCASE("another secret") {
    rig.keys.secret = "other";
    CHECK_HAS(refusal(), "SignatureDoesNotMatch");
  }
  SUBCASE("an old signature") {
    rig.clock.advance(1s);
    CHECK_HAS(refusal(), "InvalidTimestamp");
  }
  SUBCASE("another service") {
    CHECK_HAS(rig.send({}, "sts").response.body, "ServiceNotFound");
  }
}

TEST_CASE("server: an action needs its own version and POST and a JSON object") {
  ServerRig rig;
  CHECK_HAS(rig.refusal("GetCustomTask", Json::object()), "InvalidActionOrVersion");
  CHECK_HAS(rig.refusal("ListJobs", Json::array()), "must be a JSON object");
  CHECK_HAS(rig.refusal("GetJob", Json::object()), "Id is missing");
  const http::Request get{.method = "GET",
                          .query = {{"Action", "ListJobs"}, {"Version", rig.api_version}}};
  CHECK(rig.send(get, "ml_platform").response.status == 405);
}

TEST_CASE("server: ListJobs filters and sorts and pages") {
  ServerRig rig;
  for (const char* const name : {"a1", "b2", "a3"}) {
    rig.submit("gpu4", fmt::format("{{'Name': '{}', 'ResourceConfig': {{'Priority': {}}}}}", name,
                                   name[1]));
    rig.run(2);
  }
  const auto names = [&](const std::string& query) {
    const Json listing = rig.call("ListJobs", quoted_json(query));
    Strings found;
    for (const Json& item : listing["Items"]) {
      found.push_back(item["Name"]);
    }
    return join(found, " ");
  };
  CHECK(names("{}") == "a3 b2 a1");
  CHECK(names("{'SortOrder': 'Ascend'}") == "a1 b2 a3");
  CHECK(names("{'NameContains': 'a'}") == "a3 a1");
  CHECK(names("{'NameContains': '%'}") == "");
  CHECK(names("{'State': 'Queueing'}") == "a3");
  CHECK(names("{'State': 'Creating'}") == "");
  CHECK(names("{'Priority': 2}") == "b2");
  CHECK(names("{'ResourceQueueId': 'q-2'}") == "");
  CHECK(names("{'CreateTimeAfter': '2026-01-01T00:00:02Z'}") == "a3 b2");
  CHECK(names("{'CreateTimeBefore': '2026-01-01T00:00:02Z'}") == "b2 a1");
  CHECK(names("{'UpdateTimeAfter': '2026-01-01T00:00:03Z'}") == "a3 b2");
  CHECK(names("{'UpdateTimeBefore': '2026-01-01T00:00:02Z'}") == "a1");
  CHECK(names("{'PageNumber': 2}") == "");
  for (const char* const bad : {"{'PageSize': 9}", "{'PageSize': 101}", "{'PageNumber': 0}",
                                "{'State': 'Done'}", "{'CreateTimeAfter': 'today'}"}) {
    CHECK_HAS(rig.refusal("ListJobs", quoted_json(bad)), "InvalidParameter");
  }
  rig.scenario.listing_lag = 3s;
  CHECK(names("{}") == "b2 a1");
}

TEST_CASE("server: GetJob masks private values") {
  ServerRig rig;
  const std::string id = rig.submit("gpu1", R"({
      'RuntimeConfig': {
        'Envs': [{'Name': 'A', 'Value': 'shown'}, {'Name': 'B', 'Value': 'hidden', 'IsPrivate': true}],
        'Image': {'Credential': {'RegistryToken': 'hidden'}}},
      'StorageConfig': {'Credential': {'SecretAccessKey': 'hidden'}}})");
  const std::string shown = rig.call("GetJob", {{"Id", id}}).dump();
  CHECK_HAS(shown, "shown");
  CHECK_LACKS(shown, "hidden");
  CHECK(rig.job(id).spec->variables.at("B") == "hidden");
}

TEST_CASE("server: a task of the older API becomes a job that only its owner may see") {
  ServerRig rig;
  rig.api_version = "2021-10-01";
  Json request = quoted_json(R"({
      'Name': 'old', 'ResourceQueueId': 'q-1', 'EntrypointPath': 'true', 'Framework': 'Horovod',
      'ImageSpec': {'Url': 'x'}, 'ActiveDeadlineSeconds': 60, 'AccessTypes': ['Private'],
      'TaskRoleSpecs': [{'RoleName': 'worker', 'RoleReplicas': 2, 'ResourceSpec': {'FlavorID': 'gpu4'}}],
      'RetryOptions': {'EnableRetry': true, 'MaxRetryTimes': 2, 'PolicySets': ['Failed']},
      'Storages': [
        {'Type': 'Nas', 'MountPath': '/a', 'NasId': 'n', 'NasAccessPonintId': 'p'},
        {'Type': 'VolcEfs', 'MountPath': '/b', 'VolcEfsId': 'e', 'SubPath': 's'},
        {'Type': 'Tos', 'MountPath': '/c', 'Bucket': 'b', 'Prefix': 'c'},
        {'Type': 'Sfcs', 'MountPath': '/d', 'Bucket': 'b', 'Prefix': 'd'}]})");
  const std::string id = rig.call("CreateCustomTask", request)["Id"];
  const server::JobSpec spec = *rig.job(id).spec;
  CHECK(spec.framework == Framework::Horovod);
  CHECK(spec.deadline == 60s);
  CHECK(spec.demand().gpus_of("A100") == 8);
  CHECK(spec.retry_triggers == Strings{"JobFailed"});
  Strings volumes;
  for (const server::Mount& mount : spec.mounts) {
    volumes.push_back(mount.volume);
  }
  CHECK(join(volumes, " ") == "Nas/n Efs/e/s Tos/b/c Tos/b/d");

  request["Storages"][0]["Type"] = "Floppy";
  CHECK_HAS(rig.refusal("CreateCustomTask", request), "unknown Type Floppy");

  rig.api_version = "2024-07-01";
  CHECK(rig.call("ListJobs", Json::object())["TotalCount"] == 1);
  rig.keys.session_token = "another-user";
  CHECK(rig.call("ListJobs", Json::object())["TotalCount"] == 0);
  CHECK_HAS(rig.refusal("StopJob", {{"Id", id}}), "ResourceNotFound");
}

TEST_CASE("server: object storage serves ranges and refuses keys that are not plain paths") {
  ServerRig rig;
  rig.scenario.buckets = Strings{"code"};
  const auto put = [&](const std::string& path) {
    return rig.send({.method = "PUT", .path = path, .body = "0123456789"}, "tos").response.status;
  };
  CHECK(put("/code/a/b") == 200);
  CHECK(rig.user.read("storage/Tos/code/a/b") == "0123456789");
  CHECK(put("/other/a") == 404);
  CHECK(put("/code") == 405);
  CHECK(put("/code/a") == 409);
  CHECK(put("/code/a/b/c") == 409);
  CHECK(put("/code/../a") == 400);
  CHECK(put("/code/a//c") == 400);
  CHECK(put("/code/" + std::string(241, 'n')) == 400);

  const auto get = [&](const char* range) {
    return rig.send({.method = "GET", .path = "/code/a/b", .headers = {{"Range", range}}}, "tos")
        .response;
  };
  CHECK(get("").body == "0123456789");
  CHECK(get("bytes=2-4").body == "234");
  CHECK(get("bytes=7-").body == "789");
  CHECK(http::header_value(get("bytes=8-99").headers, "Content-Range") == "bytes 8-9/10");
  CHECK(get("bytes=10-").status == 416);
}

TEST_CASE("server: a multipart upload is stored only when its parts are right") {
  ServerRig rig;
  const auto send = [&](const char* method, const http::Fields& query, const std::string& body) {
    return rig.send({.method = method, .path = "/code/big", .query = query, .body = body}, "tos")
        .response;
  };
  const http::Field upload{"uploadId",
                           Json::parse(send("POST", {{"uploads", ""}}, "").body)["UploadId"]};
  const auto upload_part = [&](int number) {
    const http::Response reply =
        send("PUT", {upload, {"partNumber", std::to_string(number)}}, "part");
    return Json{{"PartNumber", number}, {"ETag", http::header_value(reply.headers, "ETag")}};
  };
  const auto complete = [&](const std::vector<Json>& parts) {
    return send("POST", {upload}, Json{{"Parts", parts}}.dump()).body;
  };
  CHECK(send("PUT", {upload, {"partNumber", "0"}}, "part").status == 400);
  CHECK_HAS(complete({upload_part(1), upload_part(2)}), "EntityTooSmall");
  CHECK_HAS(complete(std::vector<Json>(1, quoted_json("{'PartNumber': 1, 'ETag': 'wrong'}"))),
            "InvalidPart");
  CHECK(send("HEAD", {}, "").status == 404);
  complete(std::vector<Json>(1, upload_part(1)));
  CHECK(send("GET", {}, "").body == "part");
  CHECK_HAS(send("DELETE", {upload}, "").body, "NoSuchUpload");
}

}  // namespace ml_task::test
