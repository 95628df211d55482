#include "task/workload_file.hpp"

#include <fmt/core.h>

#include "document/conform.hpp"
#include "document/parse.hpp"
#include "task/checks.hpp"
#include "task/secrets.hpp"
#include "task/task_keys.hpp"
#include "util/unicode.hpp"

namespace ml_task {
namespace {

constexpr std::int64_t min_volume_gib = 20;
constexpr std::size_t max_box_name_length = 64;
constexpr std::size_t max_box_description_length = 200;

// clang-format off
/// Returns the keys that both kinds of file have, followed by `own`.
std::vector<Key> with_common_keys(const std::vector<Key>& own) {
  const Key& task = task_keys();
  const Key& role = *task.member("TaskRoleSpecs");
  std::vector<Key> keys{
      {.name = "Name", .help = "Its name.", .required = true},
      *task.member("Description"),
      {.name = "ImageUrl", .help = "The container image.", .required = true},
      *task.member("ResourceQueueID"),
      *task.member("ResourceQueueName"),
      {.name = "ProjectName", .help = "The Volcengine project that it belongs to; `default` if absent."},
      *role.member("Flavor"),
      *role.member("ResourceSpec"),
  };
  keys.insert(keys.end(), own.begin(), own.end());
  return keys;
}

Key make_dev_box_keys() {
  using enum ValueType;
  return {.name = "dev box file", .type = Mapping, .help = "A dev box for ml_task", .members = with_common_keys({
      {.name = "VolumeSize", .type = Integer, .help = "The size of its disk in GiB, at least 20; 20 if absent.", .minimum = 1},
      {.name = "VolumeType", .help = "The kind of disk; `ml.essd.pl1` if absent."},
      {.name = "SshPublicKey", .help = "The key that may log in."},
  })};
}

Key make_service_keys() {
  using enum ValueType;
  const Key& envs = *task_keys().member("Envs");
  return {.name = "service file", .type = Mapping, .help = "An online service for ml_task", .members = with_common_keys({
      {.name = "Entrypoint", .help = "The shell text that each instance runs.", .required = true},
      {.name = "Replicas", .type = Integer, .help = "How many instances; 1 if absent.", .minimum = 1, .maximum = 10'000},
      {.name = "Port", .type = Integer, .help = "The port on which it serves HTTP.", .minimum = 1, .maximum = 65'535},
      {.name = "Envs", .type = Mapping, .help = "Environment variables, which cannot be private.", .is_list = true,
       .members = {*envs.member("Name"), *envs.member("Value")}},
  })};
}
// clang-format on

/// Entries keep their places in the file, so a diagnostic points at what the user wrote.
Node as_task_document(const Node& document) {
  Node task{.kind = Node::Kind::Mapping, .span = document.span};
  Node role = task;
  role.add("RoleName", Node::of_text("worker"));
  for (Entry entry : document.entries) {
    if (entry.key == "Name") {
      entry.key = "TaskName";
    } else if (entry.key == "Replicas") {
      entry.key = "RoleReplicas";
    }
    if (task_keys().member("TaskRoleSpecs")->member(entry.key) != nullptr) {
      role.entries.push_back(std::move(entry));
    } else if (task_keys().member(entry.key) != nullptr || entry.key == "VolumeSize") {
      task.entries.push_back(std::move(entry));
    }
  }
  const Entry* const flavor = role.find("Flavor");
  const Span place = flavor == nullptr ? document.span : flavor->key_span;
  task.entries.push_back({"TaskRoleSpecs", place, Node::of_list({std::move(role)})});
  return task;
}

}  // namespace

const Key& workload_keys(WorkloadKind kind) {
  static const Key box = make_dev_box_keys();
  static const Key service = make_service_keys();
  return kind == WorkloadKind::DevBox ? box : service;
}

WorkloadFile read_workload_file(const SourcePtr& source, WorkloadKind kind) {
  Diagnostics diagnostics;
  std::optional<Node> document = parse_yaml(source, diagnostics);
  if (!document) {
    conceal_secrets(source, diagnostics);
    return {TaskFile(source, Node(), std::move(diagnostics))};
  }
  conceal_secrets(*document, diagnostics);
  conform(*document, workload_keys(kind), diagnostics);
  const Node& volume_type = (*document)["VolumeType"];
  return {TaskFile(source, as_task_document(*document), std::move(diagnostics)),
          {.volume_gib = (*document)["VolumeSize"].integer().value_or(min_volume_gib),
           .volume_type = volume_type.is_empty() ? "ml.essd.pl1" : volume_type.text,
           .ssh_key = (*document)["SshPublicKey"].text,
           .port = (*document)["Port"].integer().value_or(0)}};
}

Findings check_dev_box_limits(const WorkloadFile& file) {
  const Task& box = file.as_task.task();
  Findings findings;
  const auto refuse = [&](const char* key, std::string message, const std::string& fix) {
    findings.push_back({Severity::Error, "dev-box-limit", key, std::move(message),
                        fix + ", or add `--no-check` to let the platform decide"});
  };
  const auto check_length = [&](const char* key, const char* noun, const std::string& text,
                                std::size_t limit) {
    if (const std::size_t length = count_characters(text); length > limit) {
      refuse(
          key,
          fmt::format("the {} has {} characters, and a dev box's limit is {}", noun, length, limit),
          "shorten it");
    }
  };
  check_length("TaskName", "name", box.name, max_box_name_length);
  check_length("Description", "description", box.description, max_box_description_length);
  if (const std::optional<std::string> odd = odd_name_character(box.name)) {
    refuse("TaskName", fmt::format("a dev box's name cannot hold `{}`", *odd),
           "keep to letters, digits, Chinese characters, `-` and `_`");
  }
  if (file.extras.volume_gib < min_volume_gib) {
    refuse("VolumeSize", fmt::format("a dev box's disk has at least {} GiB", min_volume_gib),
           "raise `VolumeSize`");
  }
  return findings;
}

}  // namespace ml_task
