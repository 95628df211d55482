#include "cli/options/run_options.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cli/options/task_options.hpp"
#include "document/conform.hpp"
#include "task/pitfalls.hpp"
#include "task/secrets.hpp"
#include "task/variable_lines.hpp"

namespace ml_task::cli {
namespace {

namespace fs = std::filesystem;
using remote::Project;
using remote::replace_entry;

/// An option that stands for one key of a saved run.
struct Setting {
  const char* key;
  Option option;
  RunKind last_kind = RunKind::Shell;  ///< the kinds after this one lack it
};

// clang-format off
const std::vector<Setting>& setting_options() {
  static const std::vector<Setting> options{
      {"Gpus", {{"gpus"}, "N", "The least GPUs for each node; none if absent"}},
      {"Cpu", {{"cpu"}, "N", "The least cores"}},
      {"Memory", {{"memory"}, "SIZE", "The least memory, in GiB or with a unit"}},
      {"Nodes", {{"nodes"}, "N", "How many nodes run it"}, RunKind::Run},
      {"SharedMemory", {{"shm-size"}, "SIZE", "The size of /dev/shm"}},
      {"EphemeralStorage", {{"ephemeral-storage"}, "SIZE", "The size of the scratch disk"}},
      {"TimeLimit", {{"time-limit", "time"}, "TIME", "Stop the task after this long, as in `2h`"}},
      {"Name", {{"name", "n"}, "NAME", "The task's name"}},
      {"Queue", {{"queue", "partition", "q"}, "NAME", "The queue, or Slurm's partition"}},
      {"Image", {{"image", "i"}, "URL", "The container image"}},
      {"Python", {{"python", "interpreter"}, "PATH", "The interpreter on the node; `python3` if absent"}, RunKind::Debug},
      {"Module", {{"module", "m"}, "NAME", "Run `python -m NAME`, such as `torch.distributed.run`"}, RunKind::Debug},
      {"ModuleArguments", {{"module-arg"}, "TEXT", "An argument for the module itself; repeatable"}, RunKind::Debug},
      {"WorkDir", {{"work-dir"}, "DIR", "Where it starts; the copy of the current folder if absent"}},
      {"Env", {{"env"}, "NAME=VALUE", "Set a variable, or several as in `a=1;b=2`; repeatable"}},
      {"SecretEnv", {{"secret-env"}, "NAME", "Set a private variable from your own environment; repeatable"}},
      {"EnvFiles", {{"env-file"}, "FILE", "Set private variables from `NAME=value` lines; repeatable"}},
      {"Mounts", {{"mount"}, "SOURCE:PATH", "Mount a storage, as in `tos://bucket/folder:/data:ro`; repeatable"}},
      {"Expose", {{"expose"}, "PORT", "Forward a port of the task to this machine; repeatable"}},
      {"Remove", {{"rm"}, "", "Delete the task's record when it has ended"}},
  };
  return options;
}
// clang-format on

Node node_for(const std::string& option, const std::string& value) {
  const std::string flag = with_dashes(option) + ' ';
  const SourcePtr source = argument_source(flag + value);
  return {.kind = Node::Kind::Scalar,
          .text = value,
          .span = {source, flag.size(), source->text.size()}};
}

/// A semicolon starts another only before `NAME=`.
void add_variables(std::string_view text, Node& variables) {
  const auto starts_another = [](std::string_view rest) {
    return contains(rest, "=") && is_identifier(trim(rest.substr(0, rest.find('='))));
  };
  while (true) {
    std::size_t end = text.find(';');
    while (end != std::string_view::npos && !starts_another(text.substr(end + 1))) {
      end = text.find(';', end + 1);
    }
    const EnvVar variable = read_assignment("--env", std::string(text.substr(0, end)));
    replace_entry(variables, variable.name, Node::of_text(variable.value));
    if (end == std::string_view::npos) {
      return;
    }
    text.remove_prefix(text.find_first_not_of(' ', end + 1));
  }
}

class RequestReader {
 public:
  RequestReader(RunKind kind, const Arguments& arguments, Context& context)
      : kind_(kind), arguments_(arguments), context_(context) {
    const Strings& operands = arguments.operands();
    const bool has_file = kind != RunKind::Shell && arguments.operands_before_dashes() > 0;
    file_ = has_file ? operands.front() : "";
    if (kind != RunKind::Shell) {
      script_arguments_.assign(operands.begin() + (has_file ? 1 : 0), operands.end());
    }
  }

  RunRequest read() {
    find_project();
    if (const std::optional<std::string> name = arguments_.text("config")) {
      document_ = project_->load_run(*name);
      check_document();
    }
    apply_options();
    apply_operands();
    check_document();
    RunRequest request{remote::bind_run_settings(document_), project_};
    std::ranges::transform(document_.entries, std::back_inserter(request.settings_given),
                           &Entry::key);
    check_script(request.settings);
    std::ranges::for_each(request.settings.mounts, remote::parse_mount);
    read_variables(request.settings);
    if (const std::optional<std::string> name = arguments_.text("save")) {
      const Path file = project_->save_run(*name, document_);
      context_.terminal().progress(fmt::format("Saved as {}; `--config {}` takes it again",
                                               fs::proximate(file).native(), *name),
                                   Style::Dim);
    }
    add_defaults(request.settings);
    return request;
  }

 private:
  void find_project() {
    const Path home = find_variable(context_.environment(), "HOME").value_or("");
    if (const std::optional<std::string> named = arguments_.text("project")) {
      project_.emplace(*named);
      return;
    }
    const Path here = fs::current_path();
    project_ = Project::around(here, home);
    if (!project_ && kind_ == RunKind::Shell && !arguments_.text("save") &&
        !arguments_.text("config")) {
      return;
    }
    project_ = project_.value_or(Project(here));
    const auto is_too_wide = [&] {
      return project_->inside(home.empty() ? "/" : home).has_value();
    };
    if (!file_.empty() && path_exists(file_) && (!project_->inside(file_) || is_too_wide())) {
      const Path folder = fs::absolute(file_).parent_path();
      project_ = Project::around(folder, home).value_or(Project(folder));
    }
    if (is_too_wide() && (file_.empty() || path_exists(file_))) {
      throw Error(
          ErrorKind::Invalid,
          fmt::format("all of {} would be uploaded, your keys included", project_->root().native()),
          "work in a folder of its own, or name the one to upload with `--project DIR`");
    }
  }

  /// Anything doubtful is an error, since a misspelt limit would be no limit.
  void check_document() {
    Diagnostics found;
    conform(document_, remote::run_keys(), found);
    Diagnostics diagnostics;
    for (Diagnostic diagnostic : found.sorted()) {
      if (diagnostic.code == "unknown-key") {
        diagnostic.severity = Severity::Error;
        diagnostic.message = replace_all(diagnostic.message, " is ignored", "");
      }
      diagnostics.add(std::move(diagnostic));
    }
    context_.terminal().show(diagnostics);
    if (diagnostics.has_errors()) {
      throw Error(ErrorKind::Invalid, "nothing was submitted");
    }
  }

  /// A path of the project is kept from its root, so that a saved run works in any checkout.
  [[nodiscard]] std::string from_root(const std::string& path) const {
    return (project_ ? project_->inside(path) : std::nullopt).value_or(fs::absolute(path));
  }

  void apply_options() {
    for (const auto& [key, option, last_kind] : setting_options()) {
      const std::string& name = option.names.front();
      for (const std::string& text : kind_ <= last_kind ? arguments_.all(name) : Strings()) {
        const bool is_path = name == "env-file" || (name == "work-dir" && !text.starts_with('/'));
        Node value = document_[key];
        if (name == "env") {
          value.kind = Node::Kind::Mapping;
          add_variables(text, value);
        } else if (name == "secret-env") {
          read_secret(text, context_.environment());  // so that a value is never shown or saved
          add_item(Node::of_text(text), value);
        } else if (remote::run_keys().member(key)->is_list) {
          add_item(node_for(name, is_path ? from_root(text) : text), value);
        } else {
          value = node_for(name, is_path ? from_root(text) : text);
        }
        replace_entry(document_, key, std::move(value));
      }
    }
  }

  static void add_item(Node item, Node& list) {
    list.kind = Node::Kind::List;
    list.items.push_back(std::move(item));
  }

  void apply_operands() {
    if (!file_.empty()) {
      replace_entry(document_, "File", Node::of_text(from_root(file_)));
    }
    if (!script_arguments_.empty()) {
      Node list = Node::of_list();
      std::ranges::transform(script_arguments_, std::back_inserter(list.items), Node::of_text);
      replace_entry(document_, "Arguments", std::move(list));
    }
    if (const std::string here = from_root("."); !arguments_.text("config") &&
                                                 document_["WorkDir"].is_empty() &&
                                                 !here.starts_with('/') && here != ".") {
      replace_entry(document_, "WorkDir", Node::of_text(here));
    }
  }

  void check_script(const remote::RunSettings& settings) const {
    if (kind_ != RunKind::Run && settings.nodes > 1) {
      throw Error(ErrorKind::Invalid,
                  fmt::format("`{}` takes one node, and the saved run has several",
                              arguments_.command().name));
    }
    if (kind_ == RunKind::Shell) {
      return;
    }
    if (settings.file.empty() && settings.module.empty()) {
      throw arguments_.usage_error("name a Python file, a `--module` or a saved `--config`");
    }
    if (settings.module.empty() && !settings.module_arguments.empty()) {
      throw arguments_.usage_error("`--module-arg` needs a `--module`");
    }
    if (const Path file = project_->root() / settings.file;
        !settings.file.empty() && !fs::is_regular_file(file)) {
      throw Error(ErrorKind::Invalid, fmt::format("there is no file {}", file.native()));
    }
  }

  void read_variables(remote::RunSettings& settings) const {
    Task holder;
    for (const std::string& file : settings.env_files) {
      for (const EnvVar& variable :
           read_variable_lines(*read_source(project_ ? project_->root() / file : Path(file)))) {
        set_variable(holder, variable);
      }
    }
    for (const std::string& name : settings.secret_names) {
      // One that the saved run names may have been given with `--env` instead.
      if (std::ranges::count(settings.variables, name, &EnvVar::name) == 0) {
        set_variable(holder, read_secret(name, context_.environment()));
      }
    }
    for (EnvVar variable : settings.variables) {
      variable.is_private =
          looks_secret(variable) || std::ranges::count(settings.secret_names, variable.name) > 0;
      if (variable.is_private) {
        context_.terminal().note(
            fmt::format("`{}` looks like a secret, so it is private and its value is never saved",
                        variable.name));
      }
      set_variable(holder, variable);
    }
    settings.variables = std::move(holder.envs);
  }

  void add_defaults(remote::RunSettings& settings) const {
    const Profile& profile = context_.profile();
    settings.image = settings.image.empty() ? profile.image : settings.image;
    settings.time_limit = settings.time_limit ? settings.time_limit : profile.time_limit;
    // Of two mounts at one path, the later wins.
    Strings mounts = profile.mounts;
    for (const std::string& mount : settings.mounts) {
      std::erase_if(mounts, [&](const std::string& earlier) {
        return remote::parse_mount(earlier).mount_path == remote::parse_mount(mount).mount_path;
      });
      mounts.push_back(mount);
    }
    settings.mounts = std::move(mounts);
  }

  RunKind kind_;
  const Arguments& arguments_;
  Context& context_;
  std::string file_;
  Strings script_arguments_;
  std::optional<Project> project_;
  Node document_ = Node::of_mapping();
};

}  // namespace

Options run_options(RunKind kind) {
  Options options;
  for (const Setting& setting : setting_options()) {
    if (kind <= setting.last_kind) {
      options.push_back(setting.option);
    }
  }
  Options checks = check_options();
  std::erase_if(checks, [](const Option& option) {
    return std::ranges::count(Strings{"gpus", "cpu", "memory"}, option.names.front()) > 0;
  });
  return options +
         Options{{{"project"}, "DIR", "The folder to upload; the nearest with `.git` if absent"},
                 {{"save"}, "NAME", "Keep these settings, without secrets, in `.ml_task/runs`"},
                 {{"config"}, "NAME", "Start from settings that were saved"},
                 {{"dry-run"}, "", "Show the plan, its cost and the request, but create nothing"}} +
         checks;
}

RunRequest read_run_request(RunKind kind, const Arguments& arguments, Context& context) {
  return RequestReader(kind, arguments, context).read();
}

}  // namespace ml_task::cli
