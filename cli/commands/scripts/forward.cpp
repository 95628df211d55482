#include <fmt/core.h>

#include "cli/app/arguments.hpp"
#include "cli/app/commands.hpp"
#include "cli/commands/scripts/forwards.hpp"
#include "cli/options/task_ids.hpp"
#include "cli/views/reporter.hpp"
#include "flows/log_reader.hpp"
#include "flows/watch.hpp"
#include "util/interrupt.hpp"
#include "util/json.hpp"

namespace ml_task::cli {
namespace {

/// An outage of the back end need not be one of the tunnel.
bool has_ended(const std::string& id, Jobs& jobs) {
  try {
    return jobs.status({id}).front().progress.has_ended();
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::Unavailable) {
      throw;
    }
    return false;
  }
}

ExitStatus run_forward(const Arguments& arguments, Context& context) {
  const Strings& operands = arguments.operands();
  if (operands.size() != (arguments.text("id") ? 1 : 2)) {
    throw arguments.usage_error("`forward` needs a task's id and a port");
  }
  const std::string id = arguments.text("id").value_or(operands.front());
  const int remote_port = arguments.as_port(operands.back());
  Access& access = require_access("`forward`", "", context);
  const std::optional<int> local_port = arguments.port("port");
  Listener listener =
      local_port ? listen_on_loopback(*local_port) : remote::listen_instead_of(remote_port);

  Reporter reporter(context.terminal());
  const Job job = watch({id}, {.ends_when_running = true}, context.backend(), reporter).front();
  if (job.progress.has_ended()) {
    throw Error(ErrorKind::Refused, fmt::format("task {} has ended", job.id));
  }
  const std::string address = fmt::format("{}:{}", loopback_address, listener.port);
  Forwards forwards(context.terminal());
  forwards.add(
      std::move(listener), remote_port,
      reach_of(job, choose_instance(job, arguments.text("instance").value_or("")), access));
  context.wants_json() ? print_json({{"Id", job.id}, {"Address", address}})
                       : Terminal::print(address + '\n');
  context.terminal().progress("Forwarding until the task ends; Ctrl-C leaves the task running",
                              Style::Dim);
  while (!has_ended(job.id, context.backend().jobs())) {
    pause_for(std::chrono::seconds(2));
    forwards.show_failures();
  }
  return ExitStatus::Done;
}

}  // namespace

Command forward_command() {
  return {
      .name = "forward",
      .summary = "Reach a port of a running task from this machine",
      .operands = "ID PORT",
      .max_operands = 2,
      .details =
          "For Slurm and `--profile local`. It prints the address on this machine's loopback.",
      .options = {id_option({"t"}),
                  {{"port"}, "N", "The port on this machine; PORT + 10000 or a free one if absent"},
                  {{"instance", "i"},
                   "NAME",
                   "The instance, such as `worker_1`; the first if absent"}},
      .examples = {"ml_task forward 4242 6006", "ml_task forward 4242 8888 --port 8888"},
      .run = run_forward};
}

}  // namespace ml_task::cli
