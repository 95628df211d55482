#include <fmt/core.h>

#include "cli/app/commands.hpp"
#include "cli/options/task_options.hpp"
#include "cli/views/each_task.hpp"
#include "cli/views/job_text.hpp"
#include "cli/views/listing.hpp"
#include "resources/rules.hpp"
#include "util/json.hpp"
#include "util/unicode.hpp"

namespace ml_task::cli {
namespace {

WorkloadKind kind_of(const Arguments& arguments) {
  return arguments.command().name.starts_with("devbox") ? WorkloadKind::DevBox
                                                        : WorkloadKind::Service;
}

const Strings& ids_in(const Arguments& arguments) {
  if (arguments.operands().empty()) {
    throw arguments.usage_error(fmt::format("`{}` needs an id", arguments.command().name));
  }
  return arguments.operands();
}

WorkloadRequest checked_request(const Arguments& arguments, Context& context) {
  const std::string path = arguments.text("conf").value_or(join(arguments.operands(), ""));
  if (path.empty()) {
    throw arguments.usage_error("it needs a file, as in `-c FILE`");
  }
  auto [file, extras] = read_workload_file(read_source(path), kind_of(arguments));
  const SubmitOptions options = read_resource_options(arguments, context.profile());
  const bool is_valid = !file.diagnostics().has_errors();
  file.report(options.check ? check_resources(file.task()) : Findings());
  context.terminal().show(file.diagnostics());
  if (file.diagnostics().has_errors()) {
    throw Error(is_valid ? ErrorKind::Refused : ErrorKind::Invalid, "nothing was created");
  }
  CheckedTask checked = check_against_queue(file.task(), context.backend(), options);
  context.terminal().show(file.locate(checked.findings));
  if (has_errors(checked.findings) || checked.queue.id.empty()) {
    throw Error(ErrorKind::Refused, "nothing was created",
                checked.queue.id.empty() ? "set `ResourceQueueName`"
                                         : "`--no-check` lets the platform decide");
  }
  return {kind_of(arguments), std::move(checked.task), extras, std::move(checked.queue)};
}

ExitStatus create(const Arguments& arguments, Context& context) {
  const WorkloadRequest request = checked_request(arguments, context);
  Workloads& workloads = context.backend().workloads();
  if (arguments.flag("dry-run")) {
    Terminal::print(workloads.preview(request) + '\n');
    return ExitStatus::Done;
  }
  const std::string id = workloads.create(request);
  context.wants_json() ? print_json({{"Id", id}}) : Terminal::print(printable(id) + '\n');
  return ExitStatus::Done;
}

ExitStatus print(const std::vector<Workload>& all, const Context& context) {
  Table table({"ID", "NAME", "STATUS", "RESOURCES", "CREATED", "NOTE"}, 1);
  Json rows = Json::array();
  for (const Workload& one : all) {
    const std::string resources = one.roles.empty() ? "-" : short_roles_text(one.roles);
    table.add_row({{one.id},
                   {one.name},
                   {one.status},
                   {resources},
                   {one.created ? format_local(*one.created, "%m-%d %H:%M") : "-"},
                   {one.message.empty() ? join(one.addresses, ", ") : one.message}});
    rows.push_back({{"Id", one.id},
                    {"Name", one.name},
                    {"Status", one.status},
                    {"Message", one.message},
                    {"CreateTime", one.created ? format_rfc3339(*one.created) : ""},
                    {"Addresses", one.addresses}});
  }
  print_listing(table, rows, context);
  return ExitStatus::Done;
}

ExitStatus list_workloads(const Arguments& arguments, Context& context) {
  return print(context.backend().workloads().list(kind_of(arguments)), context);
}

ExitStatus get(const Arguments& arguments, Context& context) {
  const std::string& id = ids_in(arguments).front();
  const Workload one = context.backend().workloads().get(kind_of(arguments), id);
  if (context.wants_json()) {
    return print({one}, context);
  }
  Table table({});
  table.add_field("Name:", one.name);
  table.add_field("Id:", one.id);
  table.add_field("Status:", one.status);
  table.add_field("Reason:", one.message);
  table.add_field("Resources:", one.roles.empty() ? "" : role_text(one.roles.front()));
  table.add_field("Created:", time_text(one.created));
  table.add_field("Addresses:", join(one.addresses, "\n"));
  Terminal::print(table.render(context.terminal().output_palette()));
  return ExitStatus::Done;
}

ExitStatus change(const Arguments& arguments, Context& context) {
  const Strings& ids = ids_in(arguments);
  const std::string verb = split(arguments.command().name, ' ').back();
  if (verb == "delete" && Terminal::is_interactive() && !arguments.flag("yes") &&
      !Terminal::confirm(fmt::format("Delete {} for good?", printable(join(ids, ", "))))) {
    throw Error(ErrorKind::Other, "nothing was deleted");
  }
  Workloads& workloads = context.backend().workloads();
  const auto act = verb == "start" ? &Workloads::start
                                   : (verb == "stop" ? &Workloads::stop : &Workloads::remove);
  return for_each_task(
      ids, verb, [&](const std::string& id) { (workloads.*act)(kind_of(arguments), id); }, context);
}

void add_commands(const std::string& word, const std::string& noun, const std::string& plural,
                  const std::string& id, std::vector<Command>& commands) {
  const auto add = [&](const char* verb, std::string summary, const char* operands,
                       std::size_t most, const std::string& example,
                       decltype(Command::run) run) -> Command& {
    return commands.emplace_back(Command{
        .name = fmt::format("{} {}", word, verb),
        .summary = std::move(summary),
        .operands = operands,
        .max_operands = most,
        .examples = {std::string(trim(fmt::format("ml_task {} {} {}", word, verb, example)))},
        .run = run});
  };
  Command& creation = add("create", "Create " + noun + ", under the resource rules", "-c FILE", 1,
                          "-c " + word + ".yaml", create);
  creation.details = fmt::format(
      "`ml_task schema {} --markdown` lists the file's keys. It prints the new id.", word);
  creation.options =
      Options{{{"conf", "c"}, "FILE", "The file"},
              {{"dry-run"}, "", "Check it and show the request, but create nothing"}} +
      resource_options();
  add("list", "List " + plural, "", 0, "", list_workloads);
  add("get", "Show " + noun, "WORKLOAD_ID", 1, id, get);
  if (word == "devbox") {
    add("start", "Start " + plural + " again", "WORKLOAD_ID…", any_number, id, change);
  }
  add("stop", "Stop " + plural + ", and free their quota", "WORKLOAD_ID…", any_number, id, change);
  add("delete", "Delete " + plural + (word == "devbox" ? ", with their disks" : ""), "WORKLOAD_ID…",
      any_number, id, change)
      .options = {{{"yes", "y"}, "", "Do not ask"}};
}

}  // namespace

std::vector<Command> workload_commands() {
  std::vector<Command> commands;
  add_commands("devbox", "a dev box", "dev boxes", "di-20250102030405-abcde", commands);
  add_commands("service", "an online service", "online services", "s-20250102030405-abcde",
               commands);
  return commands;
}

}  // namespace ml_task::cli
