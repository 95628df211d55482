#include "task/workload_file.hpp"

#include "document/conform.hpp"
#include "document/parse.hpp"
#include "task/secrets.hpp"
#include "task/task_keys.hpp"

namespace ml_task {
namespace {

constexpr std::int64_t default_volume_gib = 20;

// clang-format off
Key make_keys(WorkloadKind kind) {
  using enum ValueType;
  const Key& task = task_keys();
  const Key& role = *task.member("TaskRoleSpecs");
  const bool is_box = kind == WorkloadKind::DevBox;
  Key table{.name = is_box ? "dev box file" : "service file", .type = Mapping, .help = is_box ? "A dev box for ml_task" : "An online service for ml_task", .members = {
      {.name = "Name", .help = "Its name.", .required = true},
      *task.member("Description"),
      {.name = "ImageUrl", .help = "The container image.", .required = true},
      *task.member("ResourceQueueID"), *task.member("ResourceQueueName"), *role.member("Flavor"), *role.member("ResourceSpec"),
  }};
  const std::vector<Key> box_keys{
      {.name = "VolumeSize", .type = Integer, .help = "The size of its disk in GiB; 20 if absent.", .minimum = 1},
      {.name = "VolumeType", .help = "The kind of disk; `ml.essd.pl1` if absent."},
      {.name = "SshPublicKey", .help = "The key that may log in."},
  };
  const std::vector<Key> service_keys{
      {.name = "Entrypoint", .help = "The shell text that each instance runs.", .required = true},
      {.name = "Replicas", .type = Integer, .help = "How many instances; 1 if absent.", .minimum = 1, .maximum = 10'000},
      {.name = "Port", .type = Integer, .help = "The port on which it serves HTTP.", .minimum = 1, .maximum = 65'535},
      {.name = "Envs", .type = Mapping, .help = "Environment variables, which cannot be private.", .is_list = true, .members = {
          *task.member("Envs")->member("Name"), *task.member("Envs")->member("Value")}},
  };
  table.members.insert(table.members.end(), (is_box ? box_keys : service_keys).begin(), (is_box ? box_keys : service_keys).end());
  return table;
}
// clang-format on

/// Entries keep their places in the file, so a diagnostic points at what the user wrote.
Node as_task_document(const Node& document) {
  Node task{.kind = Node::Kind::Mapping, .span = document.span};
  Node role = task;
  role.add("RoleName", Node::of_text("worker"));
  for (Entry entry : document.entries) {
    entry.key =
        entry.key == "Name" ? "TaskName" : (entry.key == "Replicas" ? "RoleReplicas" : entry.key);
    if (task_keys().member("TaskRoleSpecs")->member(entry.key) != nullptr) {
      role.entries.push_back(std::move(entry));
    } else if (task_keys().member(entry.key) != nullptr) {
      task.entries.push_back(std::move(entry));
    }
  }
  const Span place = role.find("Flavor") == nullptr ? document.span : role.find("Flavor")->key_span;
  task.entries.push_back({"TaskRoleSpecs", place, Node::of_list({std::move(role)})});
  return task;
}

}  // namespace

const Key& workload_keys(WorkloadKind kind) {
  static const Key box = make_keys(WorkloadKind::DevBox);
  static const Key service = make_keys(WorkloadKind::Service);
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
          {.volume_gib = (*document)["VolumeSize"].integer().value_or(default_volume_gib),
           .volume_type = volume_type.is_empty() ? "ml.essd.pl1" : volume_type.text,
           .ssh_key = (*document)["SshPublicKey"].text,
           .port = (*document)["Port"].integer().value_or(0)}};
}

}  // namespace ml_task
