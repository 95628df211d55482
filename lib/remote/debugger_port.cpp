#include "remote/debugger_port.hpp"

#include "remote/launch_json.hpp"
#include "util/json.hpp"
#include "util/user_files.hpp"

namespace ml_task::remote {
namespace {

constexpr int default_debugger_port = 5678;

}  // namespace

DebuggerPort::DebuggerPort(Path project, std::optional<int> port, bool saves_launch_json)
    : project_(std::move(project)),
      saves_launch_json_(saves_launch_json),
      listener_(port ? listen_on_loopback(*port) : listen_preferably_on(default_debugger_port)),
      number_(listener_.port) {
  if (saves_launch_json_) {
    static_cast<void>(launch_json_with(attach_configuration(number_, project_, "")));
  }
}

std::optional<Debuggee> DebuggerPort::find_debuggee(std::string_view line) const {
  return listener_.socket.is_open() ? parse_debugger_line(line) : std::nullopt;
}

Json DebuggerPort::connect(const Debuggee& debuggee, const Reach& reach, Forwards& forwards) {
  Json configuration = attach_configuration(number_, project_, debuggee.code_folder);
  forwards.add(std::move(listener_), debuggee.port, reach);
  if (saves_launch_json_) {
    make_user_directories(launch_file().parent_path());
    replace_file(launch_file(), launch_json_with(configuration), /*keeps_mode=*/true);
  }
  return configuration;
}

std::string DebuggerPort::launch_json_with(const Json& configuration) const {
  return with_configuration(read_file(launch_file()).value_or(""), configuration);
}

}  // namespace ml_task::remote
