#include <fmt/core.h>

#include <climits>

#include "cli/app/commands.hpp"
#include "cli/commands/scripts/script_job.hpp"
#include "cli/options/dev_box_option.hpp"
#include "cli/options/task_options.hpp"
#include "cli/views/code_text.hpp"
#include "remote/launch_json.hpp"
#include "remote/script_task.hpp"
#include "util/json.hpp"
#include "util/user_files.hpp"

namespace ml_task::cli {
namespace {

constexpr int default_port = 5678;
constexpr Duration default_grace = std::chrono::minutes(10);

/// This machine's end of a debug session. All that could fail is tried before anything starts.
class Attachment {
 public:
  Attachment(const Path& project, const Arguments& arguments, Context& context)
      : project_(project),
        launch_file_(arguments.flag("vscode") ? project / ".vscode/launch.json" : ""),
        context_(context) {
    const std::optional<int> port = arguments.port("port");
    listener_ = port ? listen_on_loopback(*port) : remote::listen_preferably_on(default_port);
    if (!launch_file_.empty()) {
      static_cast<void>(merged(remote::attach_configuration(0, project_, "")));
    }
  }

  /// At the line that says that the script is ready, forwards its port and tells the user.
  void look_at(std::string_view line, const std::function<remote::Reach()>& reach,
               Forwards& forwards) {
    const std::optional<remote::Debuggee> debuggee = remote::parse_debugger_line(line);
    if (!debuggee || !listener_.socket.is_open()) {
      return;
    }
    const int port = listener_.port;
    const Json configuration = remote::attach_configuration(port, project_, debuggee->code_folder);
    forwards.add(std::move(listener_), debuggee->port, reach());
    if (!launch_file_.empty()) {
      make_user_directories(launch_file_.parent_path());
      replace_file(launch_file_, merged(configuration), true);
    }
    if (context_.wants_json()) {
      print_json(configuration);
    } else if (launch_file_.empty()) {
      Terminal::print(to_indented_json(configuration) + '\n');
    }
    context_.terminal().progress(
        fmt::format(
            "The script waits for a debugger at {}:{}. In VS Code, {}", loopback_address, port,
            launch_file_.empty() ? "use the configuration above; `--vscode` saves it for you."
                                 : "start `ml_task: attach`."),
        Style::Bold);
  }

 private:
  [[nodiscard]] std::string merged(const Json& configuration) const {
    return remote::with_configuration(read_file(launch_file_).value_or(""), configuration);
  }

  Path project_;
  Path launch_file_;
  Context& context_;
  Listener listener_;
};

class DebugReporter final : public ScriptReporter {
 public:
  DebugReporter(const RunRequest& request, Attachment& attachment, Context& context)
      : ScriptReporter(request.settings.exposed_ports, context), attachment_(attachment) {}

  void log_lines(const std::vector<LogLine>& lines) override {
    ScriptReporter::log_lines(lines);
    for (const LogLine& line : lines) {
      attachment_.look_at(line.text, [&] { return reach(); }, forwards());
    }
  }

 private:
  Attachment& attachment_;
};

ExitStatus debug_on_dev_box(const RunRequest& request, const std::string& command,
                            Attachment& attachment, const Arguments& arguments, Context& context) {
  const remote::DevBox box =
      open_dev_box(request.settings_given,
                   {"Name", "File", "Arguments", "Module", "ModuleArguments", "Python", "WorkDir",
                    "Env", "SecretEnv", "EnvFiles", "Expose"},
                   arguments, context);
  const Snapshot snapshot = take_snapshot(request.project->root() / "",
                                          snapshot_options_for(request, arguments, context));
  require_uploaded(request.settings, snapshot);
  show_warnings(snapshot, context.terminal());
  const Task task = remote::task_for(request.settings, command, "");
  box.upload(snapshot, task.name);
  context.terminal().note(fmt::format(
      "the code and what it writes stay in ~/ml_task/{} on the box, which bills until you stop it",
      task.name));
  Forwards forwards(context.terminal());
  for (const int port : request.settings.exposed_ports) {
    forwards.expose(port, box.reach());
  }
  std::string line;
  return static_cast<ExitStatus>(box.run(task, [&](std::string_view output) {
    context.wants_json() ? Terminal::print_aside(output) : Terminal::print(output);
    const Strings lines = split(line.append(output), '\n');
    for (std::size_t i = 0; i + 1 < lines.size(); ++i) {
      attachment.look_at(lines[i], [&] { return box.reach(); }, forwards);
    }
    line = lines.back().substr(0, PATH_MAX);
    forwards.show_failures();
  }));
}

ExitStatus run_debug(const Arguments& arguments, Context& context) {
  if (!arguments.text("devbox")) {
    context.backend(read_backend_options(arguments));
    require_access("`debug`", dev_box_hint, context);
  }
  const Duration grace = arguments.duration("grace").value_or(default_grace);
  if (grace == Duration()) {
    throw arguments.usage_error("with a `--grace` of 0 there would be no time to attach");
  }
  const RunRequest request = read_run_request(RunKind::Debug, arguments, context);
  const std::string command = remote::debug_command(request.settings, grace);
  Attachment attachment(request.project->root(), arguments, context);
  if (arguments.text("devbox")) {
    return debug_on_dev_box(request, command, attachment, arguments, context);
  }
  ScriptJob job(request, arguments, context);
  if (!job.submit(command, true)) {
    return ExitStatus::Done;
  }
  DebugReporter reporter(request, attachment, context);
  return job.conclude(job.wait({.log = LogWish()}, "logs -f", reporter));
}

}  // namespace

Command debug_command() {
  return {.name = "debug",
          .summary = "Run a Python file as a task, and attach your debugger to it",
          .operands = "FILE.py [-- ARGS]",
          .max_operands = any_number,
          .details =
              "As `run`, but the script waits under debugpy, which the interpreter must have. "
              "Other users of\n"
              "a shared node, or of this machine, can reach the debugger's port and so run code as "
              "you.",
          .options =
              Options{{{"port"}, "N", "The port on this machine; 5678 or a free one if absent"},
                      {{"vscode"}, "", "Put the attach configuration into `.vscode/launch.json`"},
                      {{"grace"},
                       "TIME",
                       "Stop once no debugger has been attached for this long; `10m` if absent"},
                      dev_box_option()} +
              run_options(RunKind::Debug),
          .examples = {"ml_task debug train.py --gpus 1 --vscode -- --epochs 1",
                       "ml_task debug train.py --devbox di-20250102030405-abcde"},
          .run = run_debug};
}

}  // namespace ml_task::cli
