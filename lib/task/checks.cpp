#include "task/checks.hpp"

#include <fmt/core.h>

#include <cctype>
#include <set>

#include "task/launch_variables.hpp"
#include "task/task_keys.hpp"
#include "util/unicode.hpp"

namespace ml_task {
namespace {

/// Empty if the framework takes any.
Strings expected_roles(Framework framework) {
  switch (framework) {
    case Framework::PyTorchDDP:
    case Framework::MPI:
    case Framework::Horovod:
      return {"worker"};
    case Framework::TensorFlowPS:
      return {"ps", "worker", "chief", "evaluator"};
    case Framework::BytePS:
    case Framework::MXNet:
      return {"worker", "server", "scheduler"};
    case Framework::Ray:
      return {"head", "worker"};
    case Framework::Custom:
    case Framework::Slurm:
      break;
  }
  return {};
}

class Checker {
 public:
  Checker(const Task& task, const Node& document) : task_(task), document_(document) {}

  Findings run() && {
    check_texts();
    check_image();
    check_envs();
    check_role_names();
    for (std::size_t i = 0; i < task_.roles.size(); ++i) {
      check_role_resources(i);
    }
    check_storages();
    check_idle_settings();
    return std::move(findings_);
  }

 private:
  void error(const char* code, std::string key, std::string message, std::string help) {
    findings_.push_back(
        {Severity::Error, code, std::move(key), std::move(message), std::move(help)});
  }
  void warn(const char* code, std::string key, std::string message, std::string help) {
    findings_.push_back(
        {Severity::Warning, code, std::move(key), std::move(message), std::move(help)});
  }

  void check_length(const char* key, const std::string& text, std::size_t limit) {
    if (const std::size_t length = count_characters(text); length > limit) {
      error("too-long", key,
            fmt::format("`{}` has {} characters, and the limit is {}", key, length, limit),
            "shorten it");
    }
  }

  void check_texts() {
    check_length("TaskName", task_.name, longest_task_name);
    check_length("Description", task_.description, longest_description);
    // Only a warning: the vendor's own example has a slash in its name.
    if (const std::optional<std::string> odd = odd_name_character(task_.name)) {
      warn("name-character", "TaskName",
           fmt::format("`TaskName` holds `{}`, which the platform may refuse", *odd),
           "keep to letters, digits, Chinese characters, `-` and `_`");
    }
    if (!task_.entrypoint.empty() && trim(task_.entrypoint).empty()) {
      error("missing-key", "Entrypoint", "`Entrypoint` is only white space",
            "give the command to run");
    }
  }

  void check_image() {
    if (task_.image().empty()) {
      error("missing-key", "ImageUrl", "the task file names no image",
            "set `ImageUrl` to the container image to run");
    }
  }

  void check_envs() {
    std::set<std::string> seen;
    for (std::size_t i = 0; i < task_.envs.size(); ++i) {
      const std::string& name = task_.envs[i].name;
      const std::string key = item_key("Envs", i, "Name");
      if (name.empty()) {
        continue;
      }
      if (!is_identifier(name)) {
        error("invalid-value", key, "this is not a name that a variable can have",
              "use letters, digits and `_`, and do not start with a digit");
      } else if (name == reserved_variable || name == code_folder_variable ||
                 name == code_archive_variable) {
        error("reserved-name", key, fmt::format("`{}` is reserved for ml_task's own use", name),
              "remove it; `ml_task export` turns it back into the settings that it holds");
      } else if (!seen.insert(name).second) {
        warn("duplicate-name", key, fmt::format("the variable `{}` is set twice", name),
             "keep one; the task will see only one value");
      }
    }
  }

  void check_role_names() {
    const Strings expected = expected_roles(task_.framework);
    std::set<std::string> seen;
    for (std::size_t i = 0; i < task_.roles.size(); ++i) {
      const std::string& name = task_.roles[i].name;
      const std::string key = item_key("TaskRoleSpecs", i, "RoleName");
      if (name.empty()) {
        continue;
      }
      if (!is_identifier(replace_all(name, "-", "_"))) {
        error("invalid-value", key, fmt::format("`{}` is not a name that a role can have", name),
              "use letters, digits, `-` and `_`, as in `worker`");
      } else if (!seen.insert(to_lower(name)).second) {
        error("duplicate-name", key, fmt::format("there are two roles named `{}`", name),
              "rename one, or merge them and raise `RoleReplicas`");
      } else if (!expected.empty() && std::ranges::find(expected, name) == expected.end()) {
        warn("unexpected-role", key,
             fmt::format("`{}` has no role `{}`", name_of(framework_names, task_.framework), name),
             fmt::format("use {}, or `Framework: Custom`", list_choices(expected)));
      }
    }
  }

  void check_role_resources(std::size_t index) {
    const Role& role = task_.roles[index];
    const Node& block = document_["TaskRoleSpecs"].items[index]["ResourceSpec"];
    const auto key = [&](const char* member) { return item_key("TaskRoleSpecs", index, member); };
    if (role.flavor() != nullptr && !role.flavor()->id.empty() && !block.is_empty()) {
      error(
          "flavor-and-spec", key("Flavor"),
          fmt::format("the role has both the flavor `{}` and a `ResourceSpec`", role.flavor()->id),
          fmt::format(
              "write `Flavor: {}` to use the `ResourceSpec`, or remove that to use the flavor",
              custom_flavor));
    }
    if (role.spec() != nullptr && block.is_empty() && block.kind != Node::Kind::Rejected) {
      error("missing-spec", key("Flavor"), "`Flavor: custom` needs a `ResourceSpec`",
            "add one beside it, such as:\nResourceSpec:\n  CPU: 2\n  Memory: 8");
    }
    if (role.spec() != nullptr && role.spec()->family.empty() && role.spec()->gpus > 0) {
      error("gpus-without-family", key("ResourceSpec.GPUNum"),
            "without a `Family` this asks for a CPU server, which has no GPUs",
            "add a GPU family, such as `Family: ml.pni2`, or remove `GPUNum`");
    }
  }

  void check_storages() {
    std::set<std::string> mount_paths;
    for (std::size_t i = 0; i < task_.storages.size(); ++i) {
      const Storage& storage = task_.storages[i];
      const std::string key = item_key("Storages", i);
      const std::string& path = storage.mount_path;
      if (!path.empty() && !path.starts_with('/')) {
        error("invalid-value", key + ".MountPath", "`MountPath` must be an absolute path",
              "start it with `/`");
      } else if (!path.empty() &&
                 !mount_paths.insert(path.substr(0, path.find_last_not_of('/') + 1)).second) {
        error("duplicate-name", key + ".MountPath",
              fmt::format("two storages are mounted at `{}`", path), "give each its own path");
      }
      if (!document_["Storages"].items[i]["Type"].is_empty()) {
        check_storage(storage, key);
      }
    }
    if (!task_.code_path.empty() && !task_.code_mount_path.empty() &&
        (!task_.code_mount_path.starts_with('/') ||
         task_.code_mount_path.find_first_not_of('/') == std::string::npos)) {
      error("invalid-value", "RemoteMountCodePath",
            "`RemoteMountCodePath` must be an absolute path, and not the root",
            "write one such as `/root/code`");
    }
    if (task_.tensorboard_storage && !document_["TensorBoardStorage"]["Type"].is_empty()) {
      check_storage(*task_.tensorboard_storage, "TensorBoardStorage");
    }
  }

  void check_storage(const Storage& storage, const std::string& key) {
    using enum StorageType;
    const std::string type = name_of(storage_type_names, storage.type);
    const auto stray = [&](const std::string& member) {
      warn("no-effect", key + '.' + member,
           fmt::format("`{}` does not apply to a `{}` storage, and is ignored", member, type),
           "remove it, or check `Type`");
    };
    for (const StorageField& field : storage_fields()) {
      if (!(storage.*field.member).empty() && !field.applies_to(storage.type)) {
        stray(field.key);
      }
    }
    if (storage.type != Tos && storage.cache_capacity) {
      stray("MetaCacheCapacity");
    }
    if (storage.type != Tos && storage.cache_expiry_minutes) {
      stray("MetaCacheExpiryMinutes");
    }

    const auto need = [&](Severity severity, bool lacking, const char* member) {
      if (lacking) {
        findings_.push_back(
            {severity, "incomplete-storage", key + ".Type",
             fmt::format("this `{}` storage has no `{}`{}", type, member,
                         severity == Severity::Error ? "" : ", so the platform may refuse it"),
             "add it; the console shows it on the storage's page"});
      }
    };
    const bool is_bucket = storage.type == TosFuse || storage.type == Tos || storage.type == Sfcs;
    need(Severity::Error, is_bucket && storage.bucket.empty(), "Bucket");
    need(Severity::Error,
         storage.type == Nas && storage.nas_id.empty() && storage.nas_address.empty(), "NasId");
    need(Severity::Error, storage.type == VolcEfs && storage.efs_id.empty(), "VolcEfsId");
    need(Severity::Error, storage.type == VepfsAP && storage.vepfs_access_point_id.empty(),
         "VepfsAccessPointId");
    // The vendor's own samples leave these out, yet users report refusals.

    need(Severity::Warning, storage.type == Tos && storage.cloudfs_name.empty(), "FsName");
    need(Severity::Warning, storage.type == Sfcs && storage.sfcs_name.empty(), "FileSystemName");
  }

  /// Settings that are valid, but that another setting or their age makes idle.
  void check_idle_settings() {
    const auto idle = [&](bool applies, std::string key, const char* message, const char* help) {
      if (applies) {
        warn("no-effect", std::move(key), message, help);
      }
    };
    idle(!task_.image_url.empty() && !task_.image_id.empty(), "Image",
         "`Image` is ignored, because `ImageUrl` wins", "remove one of them");
    idle(!task_.resource_group_id.empty(), "ResourceGroupID",
         "`ResourceGroupID` is obsolete, and is ignored",
         "name a queue with `ResourceQueueID` or `ResourceQueueName`");
    idle(!task_.sidecar_image.empty(), "SidecarImage", "`SidecarImage` is obsolete, and is ignored",
         "remove it");
    idle(!task_.access_users.empty() &&
             task_.access_type.value_or(AccessType::Queue) != AccessType::Queue,
         "AccessUsers", "`AccessUsers` has an effect only with `AccessType: Queue`",
         "remove it, or change `AccessType`");
    idle(!task_.retry.enabled &&
             document_["RetryOptions"]["EnableRetry"].kind == Node::Kind::Null &&
             task_.retry != RetryOptions{},
         "RetryOptions", "`RetryOptions` has no effect without `EnableRetry: true`",
         "add `EnableRetry`, as `true` or `false`");
    for (std::size_t i = 0; i < task_.diagnoses.size(); ++i) {
      const Diagnosis& diagnosis = task_.diagnoses[i];
      idle(diagnosis.enabled &&
               ((diagnosis.python_interval && diagnosis.name != "PythonDetection") ||
                (diagnosis.log_interval && diagnosis.name != "LogDetection")),
           item_key("DiagOptions", i, "Name"),
           "this check is given another check's interval, which is ignored",
           "use `PythonDetectionInterval` with `PythonDetection`, and `LogDetectionInterval` with "
           "`LogDetection`");
    }
  }

  const Task& task_;
  const Node& document_;
  Findings findings_;
};

}  // namespace

Findings check_task(const Task& task, const Node& document) {
  return Checker(task, document).run();
}

std::optional<std::string> odd_name_character(std::string_view name) {
  while (!name.empty()) {
    const auto [code, size, valid] = first_character(name);
    const bool is_chinese = code >= 0x3400 && code <= 0x9FFF;
    const bool is_plain =
        code < 0x80 && (std::isalnum(static_cast<int>(code)) != 0 || code == '-' || code == '_');
    if (!is_chinese && !is_plain) {
      return std::string(name.substr(0, size));
    }
    name.remove_prefix(size);
  }
  return std::nullopt;
}

}  // namespace ml_task
