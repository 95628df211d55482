#pragma once

#include <list>
#include <string>

#include "backend/backend.hpp"
#include "flows/events.hpp"
#include "remote/tunnel.hpp"

// Forwards ports of a running task to this machine.

namespace ml_task::remote {

/// Throws Error, saying that `what` needs it, if the back end has no way into a task.
Access& require_access(const std::string& what, const std::string& hint, Backend& backend);

/// `instance` is as choose_instance() takes it, so an empty one is the leading instance.
Reach reach_of(const Job& job, const std::string& instance, Access& access);

/// Waits until the task runs. Throws Error if it ends first.
Job await_running(const std::string& id, Backend& backend, Events& events);

/// The ports that a command forwards, for as long as this lives.
class Forwards {
 public:
  explicit Forwards(Events& events) : events_(events) {}

  void add(Listener listener, int remote_port, const Reach& reach);
  /// Picks a port of this machine for the remote one, and returns it.
  int expose(int remote_port, const Reach& reach);
  /// Warns of each connection that has failed since the last call.
  void report_failures();
  /// Returns when the task has ended, and reports failures until then.
  void serve_until_end(const std::string& id, Jobs& jobs);

 private:
  Events& events_;
  std::list<Tunnel> tunnels_;
};

}  // namespace ml_task::remote
