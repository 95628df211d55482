#include "backends/slurm/instance_variables.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "shell/quoting.hpp"

namespace ml_task::slurm {
namespace {

/// This Unicode noncharacter stands on both sides of a placeholder. It is removed from user text.
constexpr std::string_view delimiter = "\uFDD0";

/// Returns a placeholder, which to_shell_word() turns into `${expression}`.
std::string placeholder(const std::string& expression) {
  return fmt::format("{0}{1}{0}", delimiter, expression);
}

std::string without_delimiters(std::string text) {
  // Removing one can join the bytes around it into another.
  while (contains(text, delimiter)) {
    text = replace_all(text, delimiter, "");
  }
  return text;
}

std::string export_lines(const Variables& variables, const char* indent) {
  std::string lines;
  for (const auto& [name, value] : variables) {
    if (is_identifier(name)) {
      lines += fmt::format("{}export {}={}\n", indent, name, to_shell_word(value));
    }
  }
  return lines;
}

/// Jobs may share a node, so each takes its own ports, below those that the kernel hands out.
int first_port(const SubmitKey& key) {
  const auto number = std::stoul(key.key_hash.substr(0, 6), nullptr, 16);
  return 20'000 + static_cast<int>(number % 11'000);
}

/// Returns the variables that have the same value in every instance.
Variables common_variables(const Launch& launch) {
  Variables common = launch_variables(launch, launch.roles.front(), 0);
  for (const LaunchRole& role : launch.roles) {
    for (std::size_t i = 0; i < role.instances.size(); ++i) {
      const Variables own = launch_variables(launch, role, i);
      std::erase_if(common, [&](const auto& entry) {
        return !own.contains(entry.first) || own.at(entry.first) != entry.second;
      });
    }
  }
  return common;
}

/// Returns one branch of a `case`, which exports those of the variables that are not common.
std::string instance_branch(const std::string& name, Variables own, const Variables& common) {
  std::erase_if(own, [&](const auto& entry) { return common.contains(entry.first); });
  if (own.empty()) {
    return "";
  }
  return fmt::format("    {})\n{}      ;;\n", batch_quote(name), export_lines(own, "      "));
}

}  // namespace

Launch launch_of(const Task& task, const SubmitKey& key) {
  Launch launch{.id = placeholder("job"),
                .name = without_delimiters(task.name),
                .owner = placeholder("USER"),
                .image = without_delimiters(task.image()),
                .command = placeholder("command::30000"),
                .framework = task.framework,
                .network_interface = placeholder("interface"),
                .hostfile_path = placeholder("task_dir") + "/hostfile"};
  const int port = first_port(key);
  int node = 0;
  for (const Role& role : task.roles) {
    const ResourceSpec& spec = *role.spec();
    LaunchRole placed{without_delimiters(role.name), spec.cpu, spec.memory_gib, spec.gpus};
    for (std::int64_t i = 0; i < role.replicas; ++i) {
      placed.instances.push_back({placeholder(fmt::format("host[{}]", node)), port + node});
      ++node;
    }
    launch.roles.push_back(std::move(placed));
  }
  return launch;
}

std::string to_shell_word(const std::string& text) {
  std::string word;
  // The parts between delimiters are plain text and placeholders in turn.
  bool is_placeholder = false;
  std::size_t at = 0;
  while (at <= text.size()) {
    const std::size_t end = std::min(text.find(delimiter, at), text.size());
    const std::string part = text.substr(at, end - at);
    if (is_placeholder) {
      word += "\"${" + part + "}\"";
    } else if (!part.empty()) {
      word += batch_quote(part);
    }
    is_placeholder = !is_placeholder;
    at = end + delimiter.size();
  }
  return word.empty() ? "''" : word;
}

std::string export_launch_variables(const Launch& launch) {
  const Variables common = common_variables(launch);
  std::string cases;
  for (const LaunchRole& role : launch.roles) {
    for (std::size_t i = 0; i < role.instances.size(); ++i) {
      const std::string name = fmt::format("{}_{}", role.name, i);
      cases += instance_branch(name, launch_variables(launch, role, i), common);
    }
  }
  std::string lines = export_lines(common, "  ");
  if (!cases.empty()) {
    lines += fmt::format("  case $1 in\n{}  esac\n", cases);
  }
  return lines;
}

}  // namespace ml_task::slurm
