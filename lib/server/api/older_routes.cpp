#include "server/api/api_error.hpp"
#include "server/api/routes.hpp"

// The two actions of API 2021-10-01 that carry what the newer one cannot. Such a task is stored as
// the job that the newer API would show, with the request itself beside it.

namespace ml_task::server {
namespace {

/// A member's key in the older API, and its place in the newer one, with `/` between the levels.
struct Rename {
  const char* old_name;
  const char* new_name;
};

/// Returns the members of `from` that are set, under their new names.
Json renamed(JsonView from, std::initializer_list<Rename> names) {
  Json to = Json::object();
  for (const auto& [old_name, new_name] : names) {
    if (from[old_name].is_set()) {
      to[Json::json_pointer(std::string("/") + new_name)] = from[old_name].json();
    }
  }
  return to;
}

Json newer_storage(JsonView older) {
  std::string type = older["Type"].text();
  Json config;
  if (type == "Vepfs" || type == "VepfsAP") {
    config = renamed(older, {{"VepfsId", "Vepfs/Id"},
                             {"VepfsName", "Vepfs/FileSystemName"},
                             {"SubPath", "Vepfs/SubPath"},
                             {"VepfsAccessPointId", "VepfsAP/AccessPointId"}});
  } else if (type == "Nas") {
    config = renamed(older, {{"NasId", "Nas/Id"},
                             {"NasAddr", "Nas/Addr"},
                             {"SubPath", "Nas/SubPath"},
                             {"NasAccessPonintId", "NasAP/AccessPointId"}});
    type = config.contains("NasAP") ? "NasAP" : "Nas";
  } else if (type == "VolcEfs") {
    config = renamed(older, {{"VolcEfsId", "Efs/Id"},
                             {"SubPath", "Efs/SubPath"},
                             {"VolcEfsAccessPointId", "EfsAP/AccessPointId"}});
    type = config.contains("EfsAP") ? "EfsAP" : "Efs";
  } else if (type == "TosFuse") {
    config = renamed(older, {{"Bucket", "Tos/Bucket"}, {"Prefix", "Tos/Prefix"}});
    type = "Tos";
  } else if (type == "Tos") {
    config = renamed(older, {{"FsName", "Cfs/FileSystemName"},
                             {"Bucket", "Cfs/Tos/Bucket"},
                             {"Prefix", "Cfs/Tos/Prefix"},
                             {"MetaCacheCapacity", "Cfs/Options/MetaCacheCapacity"},
                             {"MetaCacheExpiryMinutes", "Cfs/Options/MetaCacheExpiryMinutes"}});
    type = "Cfs";
  } else if (type == "Sfcs") {
    config = renamed(older, {{"FileSystemName", "Sfcs/FileSystemName"},
                             {"Bucket", "Sfcs/Tos/Bucket"},
                             {"Prefix", "Sfcs/Tos/Prefix"}});
  } else {
    throw invalid_parameter("A storage has the unknown Type " + type + ".");
  }
  return {{"Type", type},
          {"MountPath", older["MountPath"].text()},
          {"ReadOnly", older["ReadOnly"].flag()},
          {"Config", std::move(config)}};
}

std::string newer_framework(const std::string& older) {
  const std::map<std::string, std::string> names{
      {"PyTorchDDP", "PyTorch"}, {"TensorFlowPS", "TensorFlow"},
      {"Horovod", "MPI"},        {"BytePS", "Custom"},
      {"MXNet", "Custom"},       {"Slurm", "Custom"}};
  return names.contains(older) ? names.at(older) : older;
}

Json newer_role(JsonView older) {
  Json role = renamed(older, {{"RoleName", "Name"},
                              {"RoleReplicas", "Replicas"},
                              {"ResourceSpecId", "Resource/InstanceTypeId"}});
  role["Resource"].update(
      renamed(older["ResourceSpec"], {{"FlavorID", "InstanceTypeId"}, {"ZoneId", "ZoneId"}}));
  return role;
}

void add_retry_config(JsonView older, Json& newer) {
  if (const JsonView retry = older["RetryOptions"]; retry["EnableRetry"].flag()) {
    newer["RetryConfig"] = renamed(
        retry, {{"MaxRetryTimes", "MaxRetryTimes"}, {"IntervalSeconds", "IntervalSeconds"}});
    for (const std::string& policy : retry["PolicySets"].texts()) {
      newer["RetryConfig"]["Triggers"].push_back(policy == "Failed" ? "JobFailed" : policy);
    }
  }
}

void add_diagnose_config(JsonView older, Json& newer) {
  for (const JsonView check : older["DiagOptions"].items()) {
    const std::string name = check["Name"].text();
    const bool is_only_in_older_api = name == "HostPing" || name == "PySpyDump";
    if (check["Enable"].flag() && !is_only_in_older_api) {
      newer["DiagnoseConfig"].push_back(
          renamed(check, {{"Name", "Name"},
                          {"PythonDetectionInterval", "DetectionIntervalSeconds"},
                          {"LogDetectionInterval", "DetectionIntervalSeconds"}}));
    }
  }
}

Json create_custom_task(Platform& platform, const Call& call) {
  const JsonView older = call.body;
  Json newer = renamed(older, {{"Name", "Name"},
                               {"Description", "Description"},
                               {"ResourceQueueId", "ResourceConfig/ResourceQueueId"},
                               {"ActiveDeadlineSeconds", "ResourceConfig/MaxRuntimeSeconds"},
                               {"DelayExitTimeSeconds", "ResourceConfig/HoldingTimeSeconds"},
                               {"Preemptible", "ResourceConfig/Preemptible"},
                               {"Priority", "ResourceConfig/Priority"},
                               {"EntrypointPath", "RuntimeConfig/Command"},
                               {"Envs", "RuntimeConfig/Envs"},
                               {"TOSCodePath", "RuntimeConfig/Code/SavedPath"},
                               {"LocalCodePath", "RuntimeConfig/Code/MountPath"},
                               {"SidecarMemoryRatio", "StorageConfig/SidecarMemoryRatio"}});
  newer["RuntimeConfig"]["Framework"] = newer_framework(older["Framework"].text());
  newer["RuntimeConfig"]["Image"] = renamed(
      older["ImageSpec"], {{"Id", "Url"}, {"Url", "Url"}, {"ImageCredential", "Credential"}});
  newer["RuntimeConfig"]["Image"]["Type"] = "Public";
  for (const JsonView role : older["TaskRoleSpecs"].items()) {
    newer["ResourceConfig"]["Roles"].push_back(newer_role(role));
  }
  for (const JsonView storage : older["Storages"].items()) {
    newer["StorageConfig"]["Storages"].push_back(newer_storage(storage));
  }
  if (!newer.contains("ResourceConfig")) {
    throw missing_parameter("TaskRoleSpecs");
  }
  add_retry_config(older, newer);
  add_diagnose_config(older, newer);
  newer[older_settings_key] = renamed(older, {{"Framework", "Framework"},
                                              {"Tags", "Tags"},
                                              {"CacheType", "CacheType"},
                                              {"RetryOptions", "RetryOptions"},
                                              {"EnableTensorBoard", "EnableTensorBoard"},
                                              {"EnableRangeType", "EnableRangeType"},
                                              {"AccessTypes", "AccessTypes"},
                                              {"AccessUserIds", "AccessUserIds"}});
  return {{"Id", platform.scheduler.create(accept_job(std::move(newer), platform, call))}};
}

/// Returns only the task's id and name, and the members that GetJob lacks.
Json get_custom_task(Platform& platform, const Call& call) {
  const JobRecord job = job_named_by("Id", platform, call);
  Json result = Json::parse(job.spec->request).value(older_settings_key, Json::object());
  result.update({{"Id", job.id}, {"Name", job.spec->name}});
  return result;
}

}  // namespace

const Actions& older_actions() {
  static const Actions actions{{"CreateCustomTask", create_custom_task},
                               {"GetCustomTask", get_custom_task}};
  return actions;
}

}  // namespace ml_task::server
