// `import` and `sbatch`, which both start from a batch script.

#include <fmt/core.h>

#include <algorithm>

#include "cli/app/commands.hpp"
#include "cli/commands/tasks/submission.hpp"
#include "cli/options/task_options.hpp"
#include "document/emit.hpp"
#include "document/parse.hpp"
#include "document/render.hpp"
#include "sbatch/import.hpp"
#include "task/writer.hpp"
#include "util/json.hpp"

namespace ml_task::cli {
namespace {

/// The options that stand for a directive of the same name.
const Options& directive_options() {
  static const Options options{{{"job-name", "J"}, "NAME", "The task's name"},
                               {{"partition"}, "QUEUE", "The queue, by name or id"},
                               {{"nodes", "N"}, "N", "How many nodes"},
                               {{"ntasks-per-node"}, "N", "How many tasks `srun` starts on each"},
                               {{"cpus-per-task"}, "N", "Cores for each task"},
                               {{"mem"}, "SIZE", "Memory for each node, as in `64G`"},
                               {{"gres"}, "NAME[:TYPE]:N", "Cards for each node"},
                               {{"gpus-per-node", "gpus"}, "[TYPE:]N", "The same, for GPUs"},
                               {{"time"}, "TIME", "The time limit, as in `2:00:00` or `1-12`"}};
  return options;
}

/// The script, with `added` as its last directives.
SourcePtr read_script(const Arguments& arguments, const sbatch::Directives& added,
                      Diagnostics& diagnostics) {
  if (arguments.operands().empty()) {
    throw arguments.usage_error(fmt::format("`{}` needs a batch script", arguments.command().name));
  }
  const SourcePtr script =
      sbatch::mend_script(read_source(arguments.operands().front()), diagnostics);
  std::string text = script->text.ends_with('\n') ? script->text : script->text + '\n';
  for (const sbatch::Directive& directive : added) {
    text.insert(sbatch::end_of_directives(text), directive.line());
  }
  return make_source(script->name, std::move(text));
}

void show_or_throw(const Diagnostics& diagnostics, const Context& context) {
  context.terminal().show(diagnostics);
  if (diagnostics.has_errors()) {
    throw Error(ErrorKind::Invalid, "Slurm would refuse this script");
  }
}

ExitStatus import(const Arguments& arguments, Context& context) {
  Diagnostics diagnostics;
  const SourcePtr script = read_script(arguments, {}, diagnostics);
  Task task =
      sbatch::portable_task(script, sbatch::read_directives(script, diagnostics), diagnostics);
  show_or_throw(diagnostics, context);
  task.image_url = arguments.text("image").value_or(task.image_url.empty() ? context.profile().image
                                                                           : task.image_url);
  if (task.image_url.empty()) {
    task.image_url = no_image;
    context.terminal().note(
        "for Volcengine, set `ImageUrl`, and submit with `--gpus N` or `--cpu N` to pick a size "
        "that the queue offers");
  }
  for (const EnvVar& variable : sbatch::variables_read_by(script->text, context.environment())) {
    context.terminal().warning(fmt::format(
        "the script reads `{0}`, which the task will lack unless you submit it with `{1}`",
        variable.name,
        variable.is_private ? "--secret-env " + variable.name
                            : fmt::format("--env {}=…", variable.name)));
  }
  const Node document = to_sparse_document(task);
  context.wants_json() ? print_json(to_json(document)) : Terminal::print(to_yaml(document));
  return ExitStatus::Done;
}

/// What `--conf` gives, for the keys that the script does not.
void add_settings_of(const std::string& path, Node& document) {
  Diagnostics diagnostics;
  const SourcePtr source = read_source(path);
  const Node extra = parse_yaml(source, diagnostics).value_or(Node());
  throw_if_errors(diagnostics, ErrorKind::Invalid, *source);
  if (extra.kind != Node::Kind::Mapping) {
    throw Error(ErrorKind::Invalid, path + " must be made of a task file's `Key: value` lines");
  }
  for (const Entry& entry : extra.entries) {
    if (document[entry.key].is_empty() || entry.key == "Envs") {
      Entry merged = entry;
      std::ranges::copy(document[entry.key].items, std::back_inserter(merged.value.items));
      std::erase_if(document.entries, [&](const Entry& one) { return one.key == entry.key; });
      document.entries.push_back(std::move(merged));
    }
  }
}

/// On Slurm a batch script keeps its own directives, so the options for those become some.
sbatch::Directives directives_in(const Arguments& arguments) {
  sbatch::Directives directives;
  for (const Option& option : directive_options()) {
    if (const std::optional<std::string> value = arguments.text(option.names.front())) {
      directives.push_back({option.names.front(), value});
    }
  }
  for (const char* const option : {"resource_queue_id", "resource_queue_name"}) {
    if (const std::string queue = arguments.text(option).value_or(""); !queue.empty()) {
      directives.push_back({"partition", queue});
    }
  }
  return directives;
}

Task task_for(const Arguments& arguments, const std::optional<std::string>& folder,
              Context& context) {
  Diagnostics diagnostics;
  sbatch::Directives added = directives_in(arguments);
  const SourcePtr as_given = read_script(arguments, added, diagnostics);
  sbatch::Directives directives = sbatch::read_directives(as_given, diagnostics);
  if (const sbatch::Directive* const array = sbatch::last_named(directives, "array");
      array != nullptr && !folder) {
    throw Error(ErrorKind::Refused,
                "only Slurm has job arrays, and one task would not do the work of all",
                "`ml_task import` the script, and run it with `ml_task sweep run --param "
                "SLURM_ARRAY_TASK_ID=1..N`");
  }
  Task task =
      (folder ? sbatch::native_task : sbatch::portable_task)(as_given, directives, diagnostics);
  show_or_throw(diagnostics, context);
  if (folder && !arguments.text("user_code_path") &&
      sbatch::last_named(directives, "chdir") == nullptr) {
    task.entrypoint.insert(sbatch::end_of_directives(task.entrypoint),
                           sbatch::Directive{"chdir", folder}.line());
  }
  Strings names;
  for (const EnvVar& variable : sbatch::variables_read_by(as_given->text, context.environment())) {
    if (std::ranges::count(task.envs, variable.name, &EnvVar::name) == 0) {
      task.envs.push_back(variable);
      names.push_back(variable.name);
    }
  }
  context.terminal().note((names.empty() ? "the script names none of your variables"
                                         : "the task gets your " + join(names, ", ")) +
                          "; `--env` passes on any that only its programs read");
  return task;
}

ExitStatus sbatch(const Arguments& arguments, Context& context) {
  Backend& backend = context.backend(read_backend_options(arguments));
  const Abilities abilities = backend.abilities();
  std::optional<std::string> folder;
  if (abilities.obeys_batch_scripts) {
    folder = backend.access().start_folder();
  }
  Task task = task_for(arguments, folder, context);
  SubmitOptions options{
      .check = !arguments.setting("no-check").value_or(context.profile().no_check),
      .convert = !context.profile().no_convert,
      .default_queue = context.profile().default_queue,
      .code = read_code_options(arguments, context)};
  options.code.task_file = arguments.text("conf").value_or("");
  const std::optional<std::string> flavor = arguments.text("worker-flavor");
  for (const char* const option :
       {"master-flavor", "cluster-mode", folder ? "worker-flavor" : "master-flavor"}) {
    if (arguments.text(option) && !(arguments.text(option) == "off")) {
      context.terminal().warning(fmt::format(
          "`--{}` has no effect here, where no Slurm cluster is started for the script", option));
      break;
    }
  }
  if (!folder) {
    const ResourceSpec asked = *task.roles.front().spec();
    task.roles.front().resources = NamedFlavor{flavor.value_or(unsized_flavor)};
    options.size = flavor ? SizeWish() : SizeWish{asked.gpus, asked.cpu, asked.memory_gib};
  }
  if (arguments.flag("use-default-queue")) {
    task.queue_id = task.queue_name = "";
  }
  Node document = to_sparse_document(task);
  if (const std::optional<std::string> path = arguments.text("conf")) {
    add_settings_of(*path, document);
  }
  if (const std::string image =
          abilities.runs_images && !folder ? context.profile().image : no_image;
      !image.empty() && document["ImageUrl"].is_empty() && document["Image"].is_empty()) {
    document.add("ImageUrl", Node::of_text(image));
  }
  Overrides overrides = read_overrides(arguments, context.environment());
  std::erase_if(overrides.values, [](const Override& one) {
    return one.path.front().key.starts_with("ResourceQueue");
  });
  return submit_task(
      make_source(arguments.operands().front() + " as a task", to_yaml(document)), overrides,
      options, arguments.flag("parsable") ? IdStyle::Bare : IdStyle::Vendors, arguments, context);
}

}  // namespace

Command import_command() {
  return {
      .name = "import",
      .summary = "Turn a Slurm batch script into a task file",
      .operands = "SCRIPT",
      .max_operands = 1,
      .details =
          "It reads `#SBATCH` lines as Slurm does, and names each that is left out or is a trap.",
      .options = {{{"image", "i"}, "URL", "The task's image"}},
      .examples = {"ml_task import job.sh > task.yaml"},
      .run = import};
}

Command sbatch_command() {
  Options shared = submission_options();
  std::erase_if(shared, [](const Option& option) {
    return std::ranges::count(Strings{"gpus", "cpu", "memory", "no-convert"},
                              option.names.front()) > 0;
  });
  return {
      .name = "sbatch",
      .summary = "Submit a Slurm batch script to any back end",
      .operands = "SCRIPT",
      .max_operands = 1,
      .details =
          "On Slurm the script keeps its own directives. Elsewhere it runs as `import` would have "
          "it, on the\nsmallest size that covers them.",
      .options = directive_options() +
                 Options{{{"parsable"}, "", "Print only the id"},
                         {{"conf", "c"},
                          "FILE",
                          "More settings, such as `Storages`, under a task file's keys"},
                         {{"worker-flavor"}, "FLAVOR", "Take this named flavor for each node"},
                         {{"use-default-queue", "use-default-partition"},
                          "",
                          "Pass over the script's partition"},
                         {{"master-flavor"}, "FLAVOR", ""},
                         {{"cluster-mode"}, "on|off", ""}} +
                 shared,
      .examples = {"ml_task sbatch job.sh --follow",
                   "ml_task sbatch --nodes 2 --gres gpu:8 --image python:3.10 --parsable job.sh"},
      .run = sbatch};
}

}  // namespace ml_task::cli
