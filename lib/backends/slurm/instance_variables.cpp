#include "backends/slurm/instance_variables.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "shell/quoting.hpp"

namespace ml_task::slurm {
namespace {

/// A noncharacter, which brackets a stand-in. User text is cleared of it.
constexpr std::string_view bracket = "\uFDD0";

std::string stand_in(const std::string& expression) {
  return fmt::format("{0}{1}{0}", bracket, expression);
}

std::string cleared(std::string text) {
  while (contains(text, bracket)) {
    text = replace_all(text, bracket, "");
  }
  return text;
}

std::string export_lines(const Variables& variables, const char* indent) {
  std::string lines;
  for (const auto& [name, value] : variables) {
    lines +=
        is_identifier(name) ? fmt::format("{}export {}={}\n", indent, name, expand(value)) : "";
  }
  return lines;
}

}  // namespace

Launch launch_of(const Task& task, const SubmitKey& key) {
  // Jobs may share a node, so each takes ports of its own, below those that the kernel hands out.
  int port = 20'000 + static_cast<int>(std::stoul(key.key_hash.substr(0, 6), nullptr, 16) % 11'000);
  Launch launch{.id = stand_in("job"),
                .name = cleared(task.name),
                .owner = stand_in("USER"),
                .image = cleared(task.image()),
                .command = stand_in("command::30000"),
                .framework = task.framework,
                .network_interface = stand_in("interface"),
                .hostfile_path = stand_in("task_dir") + "/hostfile"};
  int place = 0;
  for (const Role& role : task.roles) {
    LaunchRole& placed = launch.roles.emplace_back(LaunchRole{
        cleared(role.name), role.spec()->cpu, role.spec()->memory_gib, role.spec()->gpus});
    for (std::int64_t i = 0; i < role.replicas; ++i) {
      placed.instances.push_back({stand_in(fmt::format("host[{}]", place++)), port++});
    }
  }
  return launch;
}

std::string expand(const std::string& text) {
  std::string word;
  bool is_stand_in = false;
  for (std::size_t at = 0; at <= text.size(); is_stand_in = !is_stand_in) {
    const std::size_t end = std::min(text.find(bracket, at), text.size());
    const std::string part = text.substr(at, end - at);
    word +=
        is_stand_in ? fmt::format("\"${{{}}}\"", part) : (part.empty() ? "" : batch_quote(part));
    at = end + bracket.size();
  }
  return word.empty() ? "''" : word;
}

std::string export_launch_variables(const Launch& launch) {
  Variables common = launch_variables(launch, launch.roles.front(), 0);
  const auto each_instance = [&](const auto& visit) {
    for (const LaunchRole& role : launch.roles) {
      for (std::size_t i = 0; i < role.instances.size(); ++i) {
        visit(fmt::format("{}_{}", role.name, i), launch_variables(launch, role, i));
      }
    }
  };
  each_instance([&](const std::string& /*name*/, const Variables& own) {
    std::erase_if(common, [&](const auto& entry) {
      return !own.contains(entry.first) || own.at(entry.first) != entry.second;
    });
  });
  std::string cases;
  each_instance([&](const std::string& name, Variables own) {
    std::erase_if(own, [&](const auto& entry) { return common.contains(entry.first); });
    cases += own.empty() ? ""
                         : fmt::format("    {})\n{}      ;;\n", batch_quote(name),
                                       export_lines(own, "      "));
  });
  return export_lines(common, "  ") +
         (cases.empty() ? "" : fmt::format("  case $1 in\n{}  esac\n", cases));
}

}  // namespace ml_task::slurm
