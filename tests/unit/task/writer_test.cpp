// Reading a task from its keys, writing it back, and changing its roles in place.

#include "task/writer.hpp"

#include "document/edit.hpp"
#include "task/bind.hpp"
#include "task/rewrite.hpp"
#include "task/task_keys.hpp"
#include "tests/support/documents.hpp"
#include "tests/support/places.hpp"

namespace ml_task::test {
namespace {

/// `every_key.yaml` leaves out these keys, which the platform's API has no field for, or which
/// take the place of others.
constexpr const char* keys_beyond_the_api =
    "UserCodePath: src/\nImage: old\nResourceQueueName: train\nResourceGroupID: group\n"
    "SharedMemory: 512Mi\nEphemeralStorage: 40\nAccessUsers: [ann]\nSidecarImage: sidecar\n"
    "ResourceReservationPlanId: rp-1\n";

TaskFile file_with_every_key() {
  const std::string text = read_file(source_path("tests/data/every_key.yaml")).value();
  return TaskFile(make_source("task.yaml", text + keys_beyond_the_api));
}

std::string top_level_keys_of(const Node& document) {
  Strings keys;
  for (const Entry& entry : document.entries) {
    keys.push_back(entry.key);
  }
  return join(keys, " ");
}

std::string with_first_role_resized(const std::string& roles,
                                    const std::variant<NamedFlavor, ResourceSpec>& size) {
  const std::string start = "TaskName: a\nEntrypoint: b\nImageUrl: c\nTaskRoleSpecs:\n";
  const TaskFile file(make_source("task.yaml", start + roles));
  Task wanted = file.task();
  wanted.roles.at(0).resources = size;
  return apply_edits(file.source(), edits_for_resources(file, wanted)).substr(start.size());
}

}  // namespace

TEST_CASE("task: each key is read into its own member") {
  const TaskFile file = file_with_every_key();
  REQUIRE_FALSE(file.diagnostics().has_errors());
  const Task& task = file.task();
  CHECK(task.name == "every-key");
  CHECK(task.description == "all of them");
  CHECK(task.command() == "python train.py --epochs 3");
  CHECK(task.tags == Strings{"first", "第二"});
  CHECK(task.code_path == "src/");
  CHECK(task.code_mount_path == "/root/code");
  CHECK(task.envs == std::vector<EnvVar>{{"PLAIN", "007"}, {"TOKEN", "planted-secret", true}});
  CHECK(task.image_id == "old");
  CHECK(task.registry_username == "robot");
  CHECK(task.registry_token == "planted-token");
  CHECK(task.queue_id == "q-20240701000000-mix01");
  CHECK(task.queue_name == "train");
  CHECK(task.reservation_plan_id == "rp-1");
  CHECK(task.project_name == "vision");
  CHECK(task.framework == Framework::TensorFlowPS);
  CHECK(task.roles.at(1) == Role{"worker", 2, ResourceSpec{"ml.pni2", 13, 234, 1}, 0.5});
  CHECK(task.shared_memory_gib == 0.5);
  CHECK(task.ephemeral_storage_gib == 40);
  CHECK(task.deadline == Seconds(36 * 3600));
  CHECK(task.exit_delay == Seconds(600));
  CHECK(task.priority == 6);
  CHECK(task.access_type == AccessType::Public);
  CHECK(task.access_users == Strings{"ann"});
  CHECK(task.retry == RetryOptions{true, true, 5, Seconds(120), {"Failed", "InstanceReclaimed"}});
  CHECK(task.diagnoses.at(0) == Diagnosis{"PythonDetection", true, Seconds(3600)});
  CHECK(task.network == PrivateNetwork{"vpc-1", "subnet-1", {"sg-1"}});
  CHECK(task.services.at(0) == MetricsService{9100, "/metrics"});
  CHECK(task.tensorboard_storage ==
        Storage{.type = StorageType::Nas, .sub_path = "board", .nas_id = "nas-1"});
  CHECK(task.storages.at(6) == Storage{.type = StorageType::Tos,
                                       .mount_path = "/g",
                                       .bucket = "data",
                                       .cloudfs_name = "cache",
                                       .cache_capacity = 1000,
                                       .cache_expiry_minutes = -1});
  CHECK(task.sidecar_memory_ratio == 0.2);
  CHECK(task.cache_type == CacheType::Gpfs);
}

TEST_CASE("task: a written task reads back the same as YAML and as stored JSON") {
  const Task task = file_with_every_key().task();
  const Node written = to_document(task);
  CHECK(written.entries.size() == task_keys().members.size());
  CHECK(TaskFile(make_source("export.yaml", to_yaml(written))).task() == task);
  CHECK(bind_task(from_json(to_json(to_sparse_document(task)))) == task);
  CHECK(bind_task(Node()) == Task{});
}

TEST_CASE("task: an export has its keys in the vendor's order") {
  CHECK(top_level_keys_of(to_document(Task{})) ==
        "TaskName Description Entrypoint Tags UserCodePath RemoteMountCodePath Envs "
        "ResourceQueueID Framework TaskRoleSpecs EnableTensorBoard Storages ImageUrl");
  CHECK(top_level_keys_of(to_document(file_with_every_key().task()))
            .starts_with(
                "TaskName Description Entrypoint Args Tags UserCodePath RemoteMountCodePath Envs "
                "ResourceQueueID ResourceQueueName ResourceGroupID Framework TaskRoleSpecs "
                "ActiveDeadlineSeconds DelayExitTimeSeconds Preemptible Priority AccessType "
                "AccessUsers EnableTensorBoard TensorBoardStorage Storages SharedMemory "
                "EphemeralStorage SidecarMemoryRatio SidecarImage ImageUrl Image ImageCredential "
                "CacheType RetryOptions DiagOptions PrivateNetwork CustomServices"));
}

TEST_CASE("task: what is hashed holds only the settings that are given") {
  struct Row {
    Task task;
    std::string json;
  };
  for (const auto& [task, json] : std::vector<Row>{
           {{}, "{}"},
           {{.deadline = Seconds(0)}, R"({"ActiveDeadlineSeconds":0})"},
           {{.envs = {{"A", ""}}}, R"({"Envs":[{"Name":"A","Value":""}]})"},
           {{.registry_username = "u"}, R"({"ImageCredential":{"RegistryUsername":"u"}})"},
           {{.retry = {.max_retries = 0}},
            R"({"RetryOptions":{"EnableRetry":false,"MaxRetryTimes":0,"PolicySets":[]}})"},
           {{.diagnoses = {{"HostPing"}}},
            R"({"DiagOptions":[{"Name":"HostPing","Enable":false}]})"},
           {{.services = {{80}}}, R"({"CustomServices":[{"ListenPort":80,"Type":"Metrics"}]})"},
           {{.storages = {Storage{}}}, R"({"Storages":[{"Type":"Vepfs"}]})"}}) {
    CHECK(tree_as_json(to_sparse_document(task)) == json);
  }
}

TEST_CASE("task: a spec is written with three decimals and its GPUs only with a family") {
  CHECK(to_yaml(to_document(ResourceSpec{"", 0.5, 8})) == "CPU: 0.500\nMemory: 8.000\n");
  CHECK(to_yaml(to_document(ResourceSpec{"ml.g1", 2, 8})) ==
        "Family: \"ml.g1\"\nCPU: 2.000\nMemory: 8.000\nGPUNum: 0\n");
}

TEST_CASE("task: a deadline under a second does not become no limit") {
  CHECK(bind_task(yaml_tree("ActiveDeadlineSeconds: 200ms")).deadline == Seconds(1));
}

TEST_CASE("task: a flavor becomes a spec in the file's own style") {
  const ResourceSpec spec{"", 2, 8};
  CHECK(with_first_role_resized("- RoleName: w\n  Flavor: 'f' # big\n  RoleReplicas: 1\n", spec) ==
        "- RoleName: w\n  Flavor: 'custom' # big\n  ResourceSpec:\n    CPU: 2.000\n"
        "    Memory: 8.000\n  RoleReplicas: 1\n");
  CHECK(with_first_role_resized("- {RoleName: w, RoleReplicas: 1, \"Flavor\": f}", spec) ==
        "- {RoleName: w, RoleReplicas: 1, \"Flavor\": custom, "
        "\"ResourceSpec\": {\"CPU\": 2.000, \"Memory\": 8.000}}");
}

TEST_CASE("task: a spec becomes a flavor and comments stay") {
  struct Row {
    std::string before;
    std::string after;
  };
  for (const auto& [before, after] : std::vector<Row>{
           {"- Flavor: custom\r\n  ResourceSpec:\r\n    CPU: 1\r\n    # note\r\n    Memory: 1\r\n"
            "  RoleName: w\r\n  RoleReplicas: 1\r\n",
            "- Flavor: f\r\n    # note\r\n  RoleName: w\r\n  RoleReplicas: 1\r\n"},
           {"- ResourceSpec: {CPU: 1, Memory: 1}\n  Flavor: custom\n  RoleName: w\n  RoleReplicas: "
            "1",
            "- Flavor: f\n  RoleName: w\n  RoleReplicas: 1"},
           {"- {RoleName: w, RoleReplicas: 1, Flavor: custom, ResourceSpec: {CPU: 1, Memory: 1}}",
            "- {RoleName: w, RoleReplicas: 1, Flavor: f}"}}) {
    CHECK(with_first_role_resized(before, NamedFlavor{"f"}) == after);
  }
}

TEST_CASE("task: roles that an anchor ties together are not changed apart") {
  const std::string roles =
      "- &w\n  RoleName: a\n  RoleReplicas: 1\n  Flavor: f\n- <<: *w\n  RoleName: b\n";
  CHECK(error_of_kind(ErrorKind::Other, [&] {
          with_first_role_resized(roles, ResourceSpec{"", 2, 8});
        }).starts_with("its roles cannot be changed in place"));
}

}  // namespace ml_task::test
