#include "backends/volc/older_api.hpp"

#include <algorithm>

#include "document/emit.hpp"
#include "task/writer.hpp"

namespace ml_task::volc {
namespace {

Json role_to_wire(const Role& role, const QueueFacts& queue) {
  Json resources{{"FlavorID", role.flavor()->id}};
  if (!queue.zones.empty()) {
    resources["ZoneId"] = queue.zones.front();
  }
  if (const Shape* const flavor = queue.find_flavor(role.flavor()->id)) {
    resources["GPUType"] = flavor->gpu_type;
  }
  return {{"RoleName", role.name},
          {"RoleReplicas", role.replicas},
          {"ResourceSpec", std::move(resources)},
          {"RoleRestartPolicy", "Never"},
          {"RoleRestartMaxRetryCount", 0}};
}

Json access_users_to_wire(const Strings& users) {
  Json ids = Json::array();
  for (const std::string& user : users) {
    const std::optional<std::int64_t> number = parse_integer(user);
    ids.push_back(number ? Json(*number) : Json(user));
  }
  return ids;
}

}  // namespace

std::string restricting_key(const Task& task) {
  const AccessType type = task.access_type.value_or(AccessType::Queue);
  if (type == AccessType::Private) {
    return "AccessType";
  }
  if (type == AccessType::Queue && !task.access_users.empty()) {
    return "AccessUsers";
  }
  return "";
}

bool has_older_framework(const Task& task) {
  return task.framework == Framework::BytePS || task.framework == Framework::MXNet ||
         task.framework == Framework::Slurm;
}

bool uses_older_api(const Task& task) {
  const bool needs_it = !restricting_key(task).empty() || has_older_framework(task);
  const bool has_named_flavors =
      std::ranges::all_of(task.roles, [](const Role& role) { return role.flavor() != nullptr; });
  return needs_it && has_named_flavors;
}

Json task_to_older_wire(const Task& task, const QueueFacts& queue) {
  const Json file = to_json(to_document(task));
  const AccessType access = task.access_type.value_or(AccessType::Queue);
  const Strings users = access == AccessType::Queue ? task.access_users : Strings();
  Json request{{"Name", task.name},
               {"Description", task.description},
               {"EntrypointPath", task.command()},
               {"ResourceQueueId", task.queue_id},
               {"ImageSpec", {{task.image_url.empty() ? "Id" : "Url", task.image()}}},
               {"AccessTypes", Strings{name_of(access_type_names, access)}},
               {"AccessUserIds", access_users_to_wire(users)},
               {"SourceCodeState", -1}};
  if (access != AccessType::Queue) {
    request["EnableRangeType"] = name_of(access_type_names, access);
  }
  for (const Role& role : task.roles) {
    request["TaskRoleSpecs"].push_back(role_to_wire(role, queue));
  }
  // The task file was modelled on this request, so these are the same in both.
  for (const char* const key :
       {"Framework", "Tags", "Envs", "Storages", "ActiveDeadlineSeconds", "DelayExitTimeSeconds",
        "Preemptible", "Priority", "RetryOptions", "DiagOptions", "EnableTensorBoard",
        "SidecarMemoryRatio", "CacheType"}) {
    if (file.contains(key)) {
      request[key] = file[key];
    }
  }
  for (Json& storage : request["Storages"]) {
    storage.erase("VolcEfsAddr");  // this API finds an EFS by its id alone
  }
  if (const std::optional<Seconds> total = task.total_time()) {
    request["ActiveDeadlineSeconds"] = total->count();
  }
  if (file.contains("ImageCredential")) {
    request["ImageSpec"]["ImageCredential"] = file["ImageCredential"];
  }
  if (!task.code_path.empty()) {
    request.update({{"CodeSource", "Local"},
                    {"TOSCodePath", task.code_path},
                    {"LocalCodePath", task.code_folder()}});
    request.erase("SourceCodeState");
  }
  return request;
}

void read_older_settings(JsonView older, Task& task) {
  const Strings access = older["AccessTypes"].texts();
  const std::string access_name = access.empty() ? older["EnableRangeType"].text() : access.front();
  task.access_type = value_named(access_type_names, access_name);
  task.access_users = older["AccessUserIds"].texts();
  task.tags = older["Tags"].texts();
  task.retry.reserve_resources = older["RetryOptions"]["EnableReserveResourceOnRetry"].flag();
  task.cache_type = value_named(cache_type_names, older["CacheType"].text());
  task.framework = value_named(framework_names, older["Framework"].text()).value_or(task.framework);
}

}  // namespace ml_task::volc
