#include "backends/volc/wire_task.hpp"

#include <algorithm>

#include "backends/volc/wire_storage.hpp"
#include "resources/offers.hpp"

namespace ml_task::volc {
namespace {

/// The `put` functions set a field only if there is a value for it.
void put(Json& object, const char* key, const std::string& text) {
  if (!text.empty()) {
    object[key] = text;
  }
}

void put(Json& object, const char* key, const std::optional<Seconds>& duration) {
  if (duration) {
    object[key] = duration->count();
  }
}

void put_block(Json& object, const char* key, Json block) {
  if (!block.empty()) {
    object[key] = std::move(block);
  }
}

/// Returns a zone that both the queue and the size are in, as far as either is known.
std::string choose_zone(const Shape* shape, const QueueFacts& queue) {
  const Strings none;
  const Strings& wanted = shape == nullptr ? none : shape->zones;
  const auto shared = std::ranges::find_first_of(queue.zones, wanted);
  if (shared != queue.zones.end()) {
    return *shared;
  }
  const Strings& either = queue.zones.empty() ? wanted : queue.zones;
  return either.empty() ? "" : either.front();
}

Json preset_resource(const NamedFlavor& flavor, const QueueFacts& queue) {
  Json resource{{"Type", "Preset"}, {"InstanceTypeId", flavor.id}};
  put(resource, "ZoneId", choose_zone(queue.find_flavor(flavor.id), queue));
  return resource;
}

Json flexible_resource(const ResourceSpec& spec, const QueueFacts& queue) {
  const Shape* const offer = find_offer(spec, queue);
  Json claim = Json::object();
  put(claim, "Family", spec.family);
  claim["Cpu"] = json_number(spec.cpu);
  claim["MemoryGiB"] = json_number(spec.memory_gib);
  if (!spec.family.empty()) {
    claim["GpuCount"] = spec.gpus;
  }
  if (spec.gpus > 0) {
    put(claim, "GpuType", queue.gpu_type_of(spec.family));
  }
  if (offer != nullptr && offer->rdma_interfaces > 0) {
    claim["RdmaEniCount"] = offer->rdma_interfaces;
  }
  Json resource{{"Type", "Flexible"}, {"FlexibleResourceClaim", std::move(claim)}};
  put(resource, "ZoneId", choose_zone(offer, queue));
  return resource;
}

Json resource_to_wire(const Role& role, const QueueFacts& queue) {
  if (const NamedFlavor* const flavor = role.flavor()) {
    return preset_resource(*flavor, queue);
  }
  return flexible_resource(*role.spec(), queue);
}

Json resource_config(const Task& task, const QueueFacts& queue) {
  Json config = Json::object();
  if (task.reservation_plan_id.empty()) {
    put(config, "ResourceQueueId", task.queue_id);
  } else {
    config["ResourceReservationPlanId"] = task.reservation_plan_id;
  }
  for (const Role& role : task.roles) {
    config["Roles"].push_back({{"Name", role.name},
                               {"Replicas", role.replicas},
                               {"Resource", resource_to_wire(role, queue)}});
  }
  put(config, "MaxRuntimeSeconds", task.total_time());
  put(config, "HoldingTimeSeconds", task.exit_delay);
  config["Preemptible"] = task.preemptible;
  if (task.priority) {
    config["Priority"] = *task.priority;
  }
  return config;
}

const char* image_type(const Task& task) {
  const std::string host = task.image_url.substr(0, task.image_url.find('/'));
  const bool is_vendors_registry = host.starts_with("vemlp-") && host.ends_with(".volces.com");
  if (task.image_url.empty() || is_vendors_registry) {
    return "Prebuild";
  }
  return host.ends_with(".cr.volces.com") ? "VolcEngine" : "Public";
}

Json runtime_config(const Task& task) {
  Json credential = Json::object();
  put(credential, "RegistryUsername", task.registry_username);
  put(credential, "RegistryToken", task.registry_token);
  Json image{{"Type", image_type(task)}, {"Url", task.image()}};
  put_block(image, "Credential", std::move(credential));

  const std::string framework = name_of(wire_frameworks, task.framework);
  Json config{{"Command", task.command()},
              {"Framework", framework.empty() ? "Custom" : framework},
              {"Image", std::move(image)}};
  for (const EnvVar& variable : task.envs) {
    config["Envs"].push_back(
        {{"Name", variable.name}, {"Value", variable.value}, {"IsPrivate", variable.is_private}});
  }
  if (!task.code_path.empty()) {
    config["Code"] = {{"SavedPath", task.code_path}, {"MountPath", task.code_folder()}};
  }
  return config;
}

Json storage_config(const Task& task) {
  Json config = Json::object();
  for (const Storage& storage : task.storages) {
    config["Storages"].push_back(storage_to_wire(storage));
    if (!storage.bucket.empty()) {
      config["Credential"] = {{"UseServiceLinkedRole", true}};
    }
  }
  if (task.sidecar_memory_ratio) {
    config["SidecarMemoryRatio"] = *task.sidecar_memory_ratio;
  }
  return config;
}

Json retry_config(const RetryOptions& retry) {
  Json config = Json::object();
  if (retry.enabled) {
    if (retry.max_retries) {
      config["MaxRetryTimes"] = *retry.max_retries;
    }
    put(config, "IntervalSeconds", retry.interval);
    Strings triggers = retry.policies;
    std::ranges::replace(triggers, std::string("Failed"), std::string("JobFailed"));
    config["Triggers"] = triggers;
  }
  return config;
}

Json observable_config(const Task& task) {
  Json config = Json::object();
  if (task.tensorboard && task.tensorboard_storage) {
    Storage storage = *task.tensorboard_storage;
    if (storage.mount_path.empty()) {
      storage.mount_path = default_tensorboard_path;
    }
    config["TensorboardStorage"] = storage_to_wire(storage);
  }
  if (!task.services.empty()) {
    config["CustomMetricService"] = {{"Port", std::to_string(task.services.front().port)},
                                     {"Path", task.services.front().path}};
  }
  return config;
}

Json diagnose_config(const Task& task) {
  Json checks = Json::array();
  for (const Diagnosis& diagnosis : task.diagnoses) {
    if (!diagnosis.enabled || !has_wire_form(diagnosis)) {
      continue;
    }
    Json check{{"Name", diagnosis.name}};
    if (diagnosis.name == "PythonDetection") {
      put(check, "DetectionIntervalSeconds", diagnosis.python_interval);
    } else if (diagnosis.name == "LogDetection") {
      put(check, "DetectionIntervalSeconds", diagnosis.log_interval);
    }
    checks.push_back(std::move(check));
  }
  return checks;
}

}  // namespace

bool has_wire_form(const Diagnosis& diagnosis) {
  return diagnosis.name == "EnvironmentalDiagnosis" || diagnosis.name.ends_with("Detection");
}

Json task_to_wire(const Task& task, const QueueFacts& queue) {
  Json request{{"Name", task.name},
               {"Description", task.description},
               {"ResourceConfig", resource_config(task, queue)},
               {"RuntimeConfig", runtime_config(task)}};
  put(request, "ProjectName", task.project_name);
  put_block(request, "StorageConfig", storage_config(task));
  put_block(request, "RetryConfig", retry_config(task.retry));
  put_block(request, "ObservableConfig", observable_config(task));
  put_block(request, "DiagnoseConfig", diagnose_config(task));
  return request;
}

}  // namespace ml_task::volc
