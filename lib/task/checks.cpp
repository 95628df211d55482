#include "task/checks.hpp"

#include <fmt/core.h>

#include <cctype>
#include <set>

#include "task/guard_checks.hpp"
#include "task/launch_variables.hpp"
#include "task/storage_checks.hpp"
#include "task/task_keys.hpp"
#include "util/unicode.hpp"

namespace ml_task {
namespace {

/// Returns the roles that the framework knows, or none if it takes any role.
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

bool is_reserved_name(const std::string& name) {
  return name == reserved_variable || name == code_folder_variable ||
         name == code_archive_variable || name == resumes_variable;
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
    append(findings_, check_task_storages(task_, document_));
    check_ignored_settings();
    check_diagnoses();
    append(findings_, check_guard(task_));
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
    check_length("TaskName", task_.name, max_task_name_length);
    check_length("Description", task_.description, max_description_length);
    check_length("ProjectName", task_.project_name, max_project_name_length);
    // This is only a warning, because the vendor's own example has a slash in its name.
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
      } else if (is_reserved_name(name)) {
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

  /// Warns of settings that are valid but have no effect.
  void check_ignored_settings() {
    if (!task_.image_url.empty() && !task_.image_id.empty()) {
      warn("no-effect", "Image", "`Image` is ignored, because `ImageUrl` wins",
           "remove one of them");
    }
    if (!task_.resource_group_id.empty()) {
      warn("no-effect", "ResourceGroupID", "`ResourceGroupID` is obsolete, and is ignored",
           "name a queue with `ResourceQueueID` or `ResourceQueueName`");
    }
    if (!task_.sidecar_image.empty()) {
      warn("no-effect", "SidecarImage", "`SidecarImage` is obsolete, and is ignored", "remove it");
    }
    const AccessType access_type = task_.access_type.value_or(AccessType::Queue);
    if (!task_.access_users.empty() && access_type != AccessType::Queue) {
      warn("no-effect", "AccessUsers", "`AccessUsers` has an effect only with `AccessType: Queue`",
           "remove it, or change `AccessType`");
    }
    const bool has_enable_retry = document_["RetryOptions"]["EnableRetry"].kind != Node::Kind::Null;
    if (!has_enable_retry && task_.retry != RetryOptions{}) {
      warn("no-effect", "RetryOptions", "`RetryOptions` has no effect without `EnableRetry: true`",
           "add `EnableRetry`, as `true` or `false`");
    }
  }

  void check_diagnoses() {
    for (std::size_t i = 0; i < task_.diagnoses.size(); ++i) {
      const Diagnosis& diagnosis = task_.diagnoses[i];
      const bool has_wrong_interval =
          (diagnosis.python_interval && diagnosis.name != "PythonDetection") ||
          (diagnosis.log_interval && diagnosis.name != "LogDetection");
      if (diagnosis.enabled && has_wrong_interval) {
        warn(
            "no-effect", item_key("DiagOptions", i, "Name"),
            "this check is given another check's interval, which is ignored",
            "use `PythonDetectionInterval` with `PythonDetection`, and `LogDetectionInterval` with "
            "`LogDetection`");
      }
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
