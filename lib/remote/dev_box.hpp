#pragma once

#include "backend/workloads.hpp"
#include "code/snapshot.hpp"
#include "remote/tunnel.hpp"

namespace ml_task::remote {

/// A dev box that exists already, reached with the user's ssh. Calls throw Error.
class DevBox {
 public:
  /// Throws unless it has an address for ssh.
  DevBox(const Workload& box, const Strings& ssh_options, const Variables& environment);

  [[nodiscard]] Reach reach() const;

  /// Unpacks the code into the folder `ml_task/NAME` of the box's home.
  void upload(const Snapshot& snapshot, const std::string& name) const;

  /// Runs a task's command with that code, and returns its status. `on_output` is also called now
  /// and then with nothing. The command is stopped if that throws, or the connection ends.
  int run(const Task& task, const std::function<void(std::string_view)>& on_output) const;

 private:
  Program ssh_;
};

}  // namespace ml_task::remote
