#include <fmt/core.h>

#include "cli/app/commands.hpp"
#include "cli/views/table.hpp"
#include "config/locations.hpp"
#include "data/files.hpp"
#include "server/runner/supervisor.hpp"
#include "server/server.hpp"
#include "shell/quoting.hpp"
#include "util/json.hpp"

namespace ml_task::cli {
namespace {

Option state_option(const char* help) {
  return {{"state"}, "DIR", help};
}

server::StateDirectory default_state(const Variables& environment) {
  return server::StateDirectory::of_this_host(state_directory(environment) / "mock");
}

std::vector<server::StateDirectory> directories_meant(const Arguments& arguments,
                                                      const Context& context) {
  if (const std::optional<std::string> state = arguments.text("state")) {
    return {server::StateDirectory(*state)};
  }
  if (arguments.text("profile") == local_profile) {
    return {local_state(context.environment())};
  }
  return {default_state(context.environment()), local_state(context.environment())};
}

Json server_json(const server::ServerInfo& server, const server::StateDirectory& directory) {
  return {{"Pid", server.pid},
          {"Endpoint", server.endpoint()},
          {"State", directory.path().string()},
          {"Execute", server.executes},
          {"Version", server.version}};
}

void write_env_file(const Path& path, const Variables& variables) {
  std::string lines;
  for (const auto& [name, value] : variables) {
    lines += fmt::format("export {}={}\n", name, shell_quote(value));
  }
  replace_file(path, lines);
}

ExitStatus serve(const Arguments& arguments, Context& context) {
  if (arguments.flag("print-scenario")) {
    Terminal::print(data::server::default_scenario);
    return ExitStatus::Done;
  }
  const std::optional<int> port = arguments.port("port");
  const server::StateDirectory directory = directories_meant(arguments, context).front();
  const Path env_file = arguments.text("env-file").value_or(directory.path() / "env");
  const Terminal& terminal = context.terminal();
  const server::Scenario scenario = server::load_scenario(arguments.text("scenario"));
  server::serve({.directory = directory,
                 .scenario = scenario,
                 .port = port,
                 .execute = arguments.flag("execute"),
                 .trace_file = arguments.text("trace"),
                 .on_demand_idle = arguments.duration("on-demand"),
                 .on_ready =
                     [&](const server::ServerInfo& server) {
                       write_env_file(env_file, server.variables(scenario.log_lag));
                       if (context.wants_json()) {
                         print_json(server_json(server, directory));
                       }
                       terminal.progress(fmt::format(
                           "Serving at {}. Tasks are {}. Ctrl-C stops the server.\nTo use it from "
                           "another shell: source {}",
                           server.endpoint(), server.executes ? "run on this machine" : "simulated",
                           shell_quote(env_file.native())));
                     },
                 .on_trouble = [&](const std::string& message) { terminal.warning(message); }});
  return ExitStatus::Done;
}

ExitStatus show_status(const Arguments& arguments, Context& context) {
  Table table({"PID", "ENDPOINT", "TASKS", "STATE"});
  Json servers = Json::array();
  for (const server::StateDirectory& directory : directories_meant(arguments, context)) {
    if (const std::optional<server::ServerInfo> server = directory.running_server()) {
      table.add_row({{std::to_string(server->pid)},
                     {server->endpoint()},
                     {server->executes ? "run" : "simulated"},
                     {directory.path()}});
      servers.push_back(server_json(*server, directory));
    }
  }
  if (context.wants_json()) {
    print_json(servers);
  } else {
    Terminal::print(servers.empty() ? "no server is running\n"
                                    : table.render(context.terminal().output_palette()));
  }
  return servers.empty() ? ExitStatus::Unavailable : ExitStatus::Done;
}

ExitStatus stop(const Arguments& arguments, Context& context) {
  Json stopped = Json::array();
  for (const server::StateDirectory& directory : directories_meant(arguments, context)) {
    if (directory.stop_server()) {
      stopped.push_back({{"State", directory.path().string()}});
      context.terminal().progress(
          fmt::format("Stopped the server of {}. Tasks that were running carry on.",
                      directory.path().native()));
    }
  }
  if (context.wants_json()) {
    print_json(stopped);
  } else if (stopped.empty()) {
    context.terminal().note("no server was running");
  }
  return ExitStatus::Done;
}

ExitStatus supervise(const Arguments& arguments, Context& /*context*/) {
  server::supervise(join(arguments.operands(), ""));
  return ExitStatus::Done;
}

}  // namespace

Command mock_serve_command() {
  return {
      .name = "mock serve",
      .summary = "Run the built-in server, which speaks the platform's protocol",
      .details = "It listens on loopback only, and takes only requests signed with its own keys.",
      .options = {{{"port"}, "N", "The port; a free one if absent"},
                  {{"scenario"}, "FILE", "Queues, quota, outcomes and faults"},
                  state_option("Where it keeps tasks, logs and keys"),
                  {{"execute"}, "", "Run tasks' commands, instead of simulating them"},
                  {{"env-file"},
                   "FILE",
                   "Where to write its `export NAME=value` lines when it is ready"},
                  {{"trace"}, "FILE", "Add each request and reply to this file, secrets included"},
                  {{"print-scenario"}, "", "Print the default scenario, to start your own from"},
                  {{"on-demand"}, "IDLE", ""}},
      .examples = {"ml_task mock serve --env-file mock.env &",
                   "ml_task mock serve --scenario flaky.yaml --state /tmp/flaky --port 8765"},
      .run = serve};
}

Command mock_status_command() {
  return {.name = "mock status",
          .summary = "Show the built-in servers that are running",
          .details = "The exit status is 5 if there are none.",
          .options = {state_option("Only the server with this state")},
          .examples = {"ml_task mock status"},
          .run = show_status};
}

Command mock_stop_command() {
  return {.name = "mock stop",
          .summary = "Stop the built-in servers, but not their tasks",
          .options = {state_option("Only the server with this state")},
          .examples = {"ml_task mock stop", "ml_task mock stop --profile local"},
          .run = stop};
}

Command supervise_command() {
  return {
      .name = server::supervise_command, .operands = "DIR", .max_operands = 1, .run = supervise};
}

}  // namespace ml_task::cli
