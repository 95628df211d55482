#pragma once

#include <list>

#include "cli/app/context.hpp"
#include "remote/tunnel.hpp"

namespace ml_task::cli {

/// Throws Error, saying that `what` needs it, if the back end has no way into a task.
Access& require_access(const std::string& what, const std::string& hint, Context& context);

remote::Reach reach_of(const Job& job, const InstanceName& instance, Access& access);

/// The ports that a command forwards, for as long as this lives.
class Forwards {
 public:
  explicit Forwards(const Terminal& terminal) : terminal_(terminal) {}

  void add(Listener listener, int remote_port, const remote::Reach& reach);
  /// Picks the port here, and says which it is.
  void expose(int remote_port, const remote::Reach& reach);
  void show_failures();

 private:
  const Terminal& terminal_;
  std::list<remote::Tunnel> tunnels_;
};

}  // namespace ml_task::cli
