#include "backends/volc/wire_task.hpp"

#include "backends/volc/code_location.hpp"
#include "backends/volc/reserved_entry.hpp"
#include "backends/volc/wire_storage.hpp"
#include "tests/support/user.hpp"
#include "tests/unit/backends/samples.hpp"

namespace ml_task::volc {

TEST_CASE("volc: each setting goes to its field and comes back") {
  struct Mapping {
    std::function<void(Task&)> edit;
    std::string path;
    std::string json;
  };
  const std::vector<Mapping> rows{
      {[](Task& t) { t.deadline = Seconds(60); }, "/ResourceConfig/MaxRuntimeSeconds", "60"},
      {[](Task& t) { t.exit_delay = Seconds(5); }, "/ResourceConfig/HoldingTimeSeconds", "5"},
      {[](Task& t) { t.priority = 6; }, "/ResourceConfig/Priority", "6"},
      {[](Task& t) { t.preemptible = true; }, "/ResourceConfig/Preemptible", "true"},
      {[](Task& t) { t.roles[0].replicas = 3; }, "/ResourceConfig/Roles/0/Replicas", "3"},
      {[](Task& t) { t.roles[0].resources = NamedFlavor{"ml.c2i.large"}; },
       "/ResourceConfig/Roles/0/Resource", R"({"Type":"Preset","InstanceTypeId":"ml.c2i.large"})"},
      {[](Task& t) { t.roles[0].resources = ResourceSpec{"ml.pni2", 1.5, 8, 2}; },
       "/ResourceConfig/Roles/0/Resource/FlexibleResourceClaim",
       R"({"Family":"ml.pni2","Cpu":1.5,"MemoryGiB":8,"GpuCount":2})"},
      {[](Task& t) { t.framework = Framework::PyTorchDDP; }, "/RuntimeConfig/Framework",
       R"("PyTorch")"},
      {[](Task& t) { t.framework = Framework::TensorFlowPS; }, "/RuntimeConfig/Framework",
       R"("TensorFlow")"},
      {[](Task& t) { t.framework = Framework::MPI; }, "/RuntimeConfig/Framework", R"("MPI")"},
      {[](Task& t) { t.envs = {{"A", "1", true}}; }, "/RuntimeConfig/Envs",
       R"([{"Name":"A","Value":"1","IsPrivate":true}])"},
      {[](Task& t) { t.image_url = "a.cr.volces.com/b"; }, "/RuntimeConfig/Image/Type",
       R"("VolcEngine")"},
      {[](Task& t) { t.image_url = "vemlp-a.cr.volces.com/b"; }, "/RuntimeConfig/Image/Type",
       R"("Prebuild")"},
      {[](Task& t) { t.image_url = "a.org/b.cr.volces.com"; }, "/RuntimeConfig/Image/Type",
       R"("Public")"},
      {[](Task& t) { t.registry_token = "x"; }, "/RuntimeConfig/Image/Credential",
       R"({"RegistryToken":"x"})"},
      {[](Task& t) { t.retry = {true, false, 2, Seconds(9), {"Failed", "InstanceReclaimed"}}; },
       "/RetryConfig",
       R"({"MaxRetryTimes":2,"IntervalSeconds":9,"Triggers":["JobFailed","InstanceReclaimed"]})"},
      {[](Task& t) { t.services = {{9090, "/m"}}; }, "/ObservableConfig/CustomMetricService",
       R"({"Port":"9090","Path":"/m"})"},
      {[](Task& t) { t.diagnoses = {{"LogDetection", true, {}, Seconds(7)}}; }, "/DiagnoseConfig",
       R"([{"Name":"LogDetection","DetectionIntervalSeconds":7}])"},
      {[](Task& t) { t.diagnoses = {{"PythonDetection", true, Seconds(8)}}; },
       "/DiagnoseConfig/0/DetectionIntervalSeconds", "8"},
      {[](Task& t) { t.sidecar_memory_ratio = 0.5; }, "/StorageConfig/SidecarMemoryRatio", "0.5"},
      {[](Task& t) { t.storages = {{.type = StorageType::TosFuse, .bucket = "b"}}; },
       "/StorageConfig/Credential", R"({"UseServiceLinkedRole":true})"}};
  for (const Mapping& row : rows) {
    INFO(row.path);
    const Task task = test::backend_sample_task(row.edit);
    const Json wire = task_to_wire(task, {});
    CHECK(wire.at(Json::json_pointer(row.path)).dump() == row.json);
    CHECK(task_from_wire(JsonView(wire)) == task);
    CHECK(settings_left_out(JsonView(wire), task).empty());
  }
}

TEST_CASE("volc: the queue supplies the zone and the card") {
  const ResourceSpec size{"ml.pni2", 14, 245, 1};
  Task task = test::backend_sample_task();
  task.roles[0].resources = size;
  const auto resource_in = [&](const Strings& queue_zones, const Strings& offer_zones) {
    const Shape offer{.size = size, .gpu_type = "A100", .rdma_interfaces = 4, .zones = offer_zones};
    const Json wire = task_to_wire(task, {.zones = queue_zones, .offers = Shapes{offer}});
    return wire["ResourceConfig"]["Roles"][0]["Resource"];
  };
  CHECK(resource_in({"a", "b"}, {"c", "b"})["ZoneId"] == "b");
  CHECK(resource_in({"a"}, {"c"})["ZoneId"] == "a");
  CHECK(resource_in({}, {"c"})["ZoneId"] == "c");
  CHECK_FALSE(resource_in({}, {}).contains("ZoneId"));
  CHECK(resource_in({}, {})["FlexibleResourceClaim"]["GpuType"] == "A100");
  CHECK(resource_in({}, {})["FlexibleResourceClaim"]["RdmaEniCount"] == 4);
}

TEST_CASE("volc: each kind of storage has its wire form and comes back") {
  struct Mount {
    Storage storage;
    std::string type;
    std::string config;
  };
  using enum StorageType;
  const std::vector<Mount> rows{
      {{.type = Vepfs, .read_only = true, .sub_path = "s", .vepfs_id = "v"},
       "Vepfs",
       R"({"Vepfs":{"Id":"v","SubPath":"s"}})"},
      {{.type = VepfsAP, .sub_path = "s", .vepfs_access_point_id = "p"},
       "VepfsAP",
       R"({"VepfsAP":{"AccessPointId":"p"},"Vepfs":{"SubPath":"s"}})"},
      {{.type = Nas, .nas_id = "n", .nas_address = "a"}, "Nas", R"({"Nas":{"Id":"n","Addr":"a"}})"},
      {{.type = Nas, .nas_access_point_id = "p"}, "NasAP", R"({"NasAP":{"AccessPointId":"p"}})"},
      {{.type = VolcEfs, .efs_id = "e"}, "Efs", R"({"Efs":{"Id":"e"}})"},
      {{.type = VolcEfs, .efs_access_point_id = "p"},
       "EfsAP",
       R"({"EfsAP":{"AccessPointId":"p"}})"},
      {{.type = TosFuse, .bucket = "b", .prefix = "p"},
       "Tos",
       R"({"Tos":{"Bucket":"b","Prefix":"p"}})"},
      {{.type = Tos, .bucket = "b", .cache_capacity = 1, .cache_expiry_minutes = 2},
       "Cfs",
       R"({"Cfs":{"Tos":{"Bucket":"b"},"Options":{"MetaCacheCapacity":1,"MetaCacheExpiryMinutes":2}}})"},
      {{.type = Sfcs, .sfcs_name = "f"}, "Sfcs", R"({"Sfcs":{"FileSystemName":"f"}})"}};
  for (const Mount& row : rows) {
    const Json wire = storage_to_wire(row.storage);
    CHECK(wire["Type"] == row.type);
    CHECK(wire["Config"].dump() == row.config);
    CHECK(storage_from_wire(JsonView(wire)) == row.storage);
  }
}

TEST_CASE("volc: what a job has and its task lacks is named") {
  Json job = task_to_wire(test::backend_sample_task(), {});
  job["ResourceConfig"]["Roles"][0]["Resource"]["ZoneId"] = "derived";
  job["ResourceConfig"]["Roles"][0]["New"] = 1;
  job["RuntimeConfig"]["Unset"] = "";
  job["StorageConfig"]["Storages"].push_back({{"Type", "Future"}});
  job["ProjectName"] = "other";
  Strings left_out;
  CHECK(read_task(JsonView(job), left_out).project_name == "other");
  CHECK(join(left_out, " ") == "ResourceConfig.Roles[0].New StorageConfig.Storages");
}

TEST_CASE("volc: settings without a field come back through the reserved entry") {
  const std::vector<std::function<void(Task&)>> edits{
      [](Task& t) { t.tags = {"$(HOME)"}; },
      [](Task& t) { t.framework = Framework::Horovod; },
      [](Task& t) { t.framework = Framework::BytePS; },
      [](Task& t) { t.shared_memory_gib = 2; },
      [](Task& t) { t.access_type = AccessType::Public; },
      [](Task& t) { t.services = {{1, "/a"}, {2, "/b"}}; }};
  for (const auto& edit : edits) {
    Task task = test::backend_sample_task(edit);
    task.envs = {{"TOKEN", "hunter2", true}};
    const Json job = make_create_request(task, {}, test::backend_sample_key());
    const std::string entry = job["RuntimeConfig"]["Envs"].at(1)["Value"];
    INFO(entry);
    CHECK_LACKS(entry, "$");
    CHECK_LACKS(entry, "hunter2");
    Strings left_out;
    CHECK(read_task(JsonView(job), left_out) == task);
    CHECK(left_out.empty());
  }
}

TEST_CASE("volc: a field that was edited in a clone beats the reserved entry") {
  Task task = test::backend_sample_task();
  task.framework = Framework::Horovod;
  task.tags = {"a"};
  Json job = make_create_request(task, {}, test::backend_sample_key());
  job["RuntimeConfig"]["Framework"] = "PyTorch";
  Strings left_out;
  const Task clone = read_task(JsonView(job), left_out);
  CHECK(clone.framework == Framework::PyTorchDDP);
  CHECK(clone.tags == task.tags);

  job["RuntimeConfig"]["Envs"].back()["Value"] = R"({"Version":1,"Settings":{"FutureKey":1}})";
  read_task(JsonView(job), left_out);
  CHECK(left_out == Strings{"FutureKey"});
}

TEST_CASE("volc: stored code becomes a mount and an unpack step and comes back") {
  Task task = test::backend_sample_task();
  task.code_path = "tos://bucket/ml_task/code/v1/abc/code.tar.gz";
  task.code_mount_path = "/my code";
  Task sent = with_unpack_step(task);
  CHECK(sent.code_path.empty());
  CHECK(sent.entrypoint.ends_with("\npython train.py"));
  CHECK_LACKS(sent.entrypoint, "ssh");
  CHECK(sent.storages.at(0).read_only);
  for (const std::string prefix : {"ml_task/code/v1/abc/", "/ml_task/code/v1/abc"}) {
    sent.storages[0].prefix = prefix;
    CHECK(without_unpack_step(sent) == task);
  }
  task.framework = Framework::MPI;
  CHECK_HAS(with_unpack_step(task).entrypoint, "ssh -n");
  for (const std::string url :
       {"", "./code", "tos://bucket/vendor/abc/", "tos://a.org/ml_task/code/v1/abc/code.tar.gz"}) {
    task.code_path = url;
    CHECK(with_unpack_step(task) == task);
  }
}

}  // namespace ml_task::volc
