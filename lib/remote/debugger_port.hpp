#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "remote/forwards.hpp"
#include "remote/script_task.hpp"
#include "util/json_fwd.hpp"

namespace ml_task::remote {

/// The port of this machine at which a debugger attaches to a script under debug_command().
class DebuggerPort {
 public:
  /// Listens on `port`, or else on 5678 or a free one. It tries all that could fail later, so that
  /// it throws Error before a task is started.
  DebuggerPort(Path project, std::optional<int> port, bool saves_launch_json);

  [[nodiscard]] int number() const { return number_; }
  [[nodiscard]] bool saves_launch_json() const { return saves_launch_json_; }

  /// Returns what the script says, if this line of its output is the first to say that it is ready.
  [[nodiscard]] std::optional<Debuggee> find_debuggee(std::string_view line) const;
  /// Forwards the port to the script, and returns the configuration that VS Code needs to attach.
  Json connect(const Debuggee& debuggee, const Reach& reach, Forwards& forwards);

 private:
  [[nodiscard]] Path launch_file() const { return project_ / ".vscode/launch.json"; }
  [[nodiscard]] std::string launch_json_with(const Json& configuration) const;

  Path project_;
  bool saves_launch_json_;
  Listener listener_;  ///< closed once connect() has handed it on
  int number_;
};

}  // namespace ml_task::remote
