#pragma once

#include "backend/workloads.hpp"
#include "code/snapshot.hpp"
#include "remote/tunnel.hpp"

namespace ml_task::remote {

/// A dev box that exists already, reached with the user's ssh. Calls throw Error.
class DevBox {
 public:
  /// Throws Error unless the box runs and has an address for ssh.
  DevBox(const Workload& box, const Strings& ssh_options, const Variables& environment);

  [[nodiscard]] Reach reach() const;

  /// Unpacks the code into the folder `ml_task/NAME` of the box's home.
  void upload(const Snapshot& snapshot, const std::string& name) const;

  /// Returns the relay to the box's kept shell. If there is none yet, the relay starts one, in
  /// `work_dir` if that is absolute.
  [[nodiscard]] Program shell_relay(const std::string& name, const std::string& work_dir) const;

  /// Runs a task's command with the uploaded code, and returns its status. `on_output` gets the
  /// output as it comes, and is also called now and then with nothing. Then `on_line` gets each
  /// whole line. The command is stopped if either throws, or if the connection ends.
  int run(const Task& task, const std::function<void(std::string_view)>& on_output,
          const std::function<void(std::string_view)>& on_line) const;

 private:
  Program ssh_;
};

}  // namespace ml_task::remote
