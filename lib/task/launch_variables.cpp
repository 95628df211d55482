#include "task/launch_variables.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "util/json.hpp"
#include "util/unicode.hpp"

namespace ml_task {
namespace {

/// Linux refuses to start a program with a variable over 128 KiB.
constexpr std::size_t max_command_characters = 30'000;

bool is_mpi(Framework framework) {
  return framework == Framework::MPI || framework == Framework::Horovod;
}

const LaunchRole& workers_of(const Launch& launch) {
  const auto found = std::ranges::find(launch.roles, "worker", &LaunchRole::name);
  return found == launch.roles.end() ? launch.roles.front() : *found;
}

std::int64_t mpi_slots(const LaunchRole& workers) {
  return std::max<std::int64_t>(workers.gpus, 1);
}

void add_role(const LaunchRole& role, Variables& variables) {
  const std::string prefix = "MLP_" + to_upper(replace_all(role.name, "-", "_"));
  Strings hosts;
  for (const InstanceAddress& address : role.instances) {
    const std::string instance = fmt::format("{}_{}", prefix, hosts.size());
    variables[instance + "_HOST"] = address.host;
    variables[instance + "_PRIMARY_HOST"] = address.host;
    variables[instance + "_PORT"] = std::to_string(address.port);
    hosts.push_back(address.host);
  }
  variables[prefix + "_NUM"] = std::to_string(hosts.size());
  variables[prefix + "_CPU"] = format_number(role.cpu);
  variables[prefix + "_MEM"] = format_number(role.memory_gib * 1024);
  variables[prefix + "_GPU"] = std::to_string(role.gpus);
  variables[prefix + "_ALL_HOSTS"] = join(hosts, ",");
  variables[prefix + "_ALL_PRIMARY_HOSTS"] = join(hosts, ",");
}

void add_mpi(const Launch& launch, Variables& variables) {
  const LaunchRole& workers = workers_of(launch);
  Strings hosts;
  for (const InstanceAddress& address : workers.instances) {
    hosts.push_back(fmt::format("{}:{}", address.host, mpi_slots(workers)));
  }
  variables["MLP_MPI_HOSTS"] = join(hosts, ",");
  variables["MLP_MPI_RACK_HOSTS"] = join(hosts, ",");
  variables["MLP_MPI_NP"] = std::to_string(mpi_slots(workers) * std::ssize(hosts));
  variables["MLP_MPI_HOSTFILE"] = launch.hostfile_path;
}

void add_pytorch(const Launch& launch, std::size_t index, Variables& variables) {
  const LaunchRole& workers = workers_of(launch);
  variables["MASTER_ADDR"] = workers.instances.front().host;
  variables["MASTER_PORT"] = std::to_string(workers.instances.front().port);
  variables["WORLD_SIZE"] = std::to_string(workers.instances.size());
  variables["RANK"] = std::to_string(index);
}

bool has_scheduler(Framework framework) {
  return framework == Framework::BytePS || framework == Framework::MXNet;
}

void add_scheduler(const Launch& launch, const LaunchRole& own, std::size_t index,
                   Variables& variables) {
  variables["DMLC_ROLE"] = own.name;
  variables["DMLC_NUM_SERVER"] = "0";
  for (const LaunchRole& role : launch.roles) {
    if (role.name == "scheduler") {
      variables["DMLC_PS_ROOT_URI"] = role.instances.front().host;
      variables["DMLC_PS_ROOT_PORT"] = std::to_string(role.instances.front().port);
    } else {
      variables["DMLC_NUM_" + to_upper(role.name)] = std::to_string(role.instances.size());
    }
  }
  if (own.name == "worker") {
    variables["DMLC_WORKER_ID"] = std::to_string(index);
  }
}

std::string tensorflow_config(const Launch& launch, const LaunchRole& own, std::size_t index) {
  Json cluster = Json::object();
  for (const LaunchRole& role : launch.roles) {
    for (const InstanceAddress& address : role.instances) {
      cluster[role.name].push_back(fmt::format("{}:{}", address.host, address.port));
    }
  }
  return to_compact_json({{"cluster", cluster},
                          {"environment", "cloud"},
                          {"task", {{"type", own.name}, {"index", index}}}});
}

}  // namespace

Variables launch_variables(const Launch& launch, const LaunchRole& role, std::size_t index) {
  const std::string& host = role.instances.at(index).host;
  Variables variables{
      {"MLP_TASK_ID", launch.id},
      {"MLP_TASK_NAME", launch.name},
      {"MLP_TASK_OWNER", launch.owner},
      {"MLP_TASK_IMAGE", launch.image},
      {"MLP_TASK_CMD", std::string(first_characters(launch.command, max_command_characters))},
      {"MLP_TASK_ARGS", ""},  // `Args` is part of the command by now
      {"MLP_ROLE", to_upper(role.name)},
      {"MLP_ROLE_INDEX", std::to_string(index)},
      {"MLP_HOST", host},
      {"MLP_PRIMARY_HOST", host},
      {"MLP_IFNAME", launch.network_interface},
      {"GLOO_SOCKET_IFNAME", launch.network_interface},
  };
  for (const LaunchRole& each : launch.roles) {
    add_role(each, variables);
  }
  if (launch.framework == Framework::PyTorchDDP) {
    add_pytorch(launch, index, variables);
  } else if (is_mpi(launch.framework)) {
    add_mpi(launch, variables);
  } else if (launch.framework == Framework::TensorFlowPS) {
    variables["TF_CONFIG"] = tensorflow_config(launch, role, index);
  } else if (has_scheduler(launch.framework)) {
    add_scheduler(launch, role, index, variables);
  }
  return variables;
}

std::string mpi_hostfile(const Launch& launch) {
  const LaunchRole& workers = workers_of(launch);
  std::string lines;
  for (const InstanceAddress& address : workers.instances) {
    lines += fmt::format("{} slots={}\n", address.host, mpi_slots(workers));
  }
  return lines;
}

bool runs_command(Framework framework, const std::string& role, std::size_t index) {
  if (framework == Framework::Ray) {
    return role != "worker";
  }
  return !is_mpi(framework) || index == 0;
}

bool decides_success(Framework framework, const std::string& role, std::size_t index) {
  const bool is_server = (framework == Framework::TensorFlowPS && role == "ps") ||
                         (has_scheduler(framework) && role != "worker");
  return runs_command(framework, role, index) && !is_server;
}

}  // namespace ml_task
