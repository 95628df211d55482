#include "cli/commands/scripts/forwards.hpp"

#include <fmt/core.h>

namespace ml_task::cli {

Access& require_access(const std::string& what, const std::string& hint, Context& context) {
  if (!context.backend().abilities().reaches_nodes) {
    throw Error(ErrorKind::Refused,
                what + " needs a way into a running task, and this back end publishes none", hint);
  }
  return context.backend().access();
}

remote::Reach reach_of(const Job& job, const InstanceName& instance, Access& access) {
  return [job, instance, &access](const std::string& script) {
    return access.beside(job, instance, script);
  };
}

void Forwards::add(Listener listener, int remote_port, const remote::Reach& reach) {
  tunnels_.emplace_back(std::move(listener), remote_port, reach);
}

void Forwards::expose(int remote_port, const remote::Reach& reach) {
  add(remote::listen_instead_of(remote_port), remote_port, reach);
  terminal_.progress(fmt::format("The task's port {} is at http://{}:{}", remote_port,
                                 loopback_address, tunnels_.back().local_port()),
                     Style::Bold);
}

void Forwards::show_failures() {
  for (remote::Tunnel& tunnel : tunnels_) {
    for (const std::string& failure : tunnel.take_failures()) {
      terminal_.warning(failure);
    }
  }
}

}  // namespace ml_task::cli
