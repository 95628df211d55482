#include "flows/submit/missing_script.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <span>

#include "shell/shell_script.hpp"
#include "task/launch_variables.hpp"
#include "util/text_search.hpp"

namespace ml_task {
namespace {

/// `names` has a space before and after each of its names.
bool is_listed_in(const std::string& name, std::string_view names) {
  return contains(names, ' ' + name + ' ');
}

bool has_script_ending(const std::string& path) {
  return path.ends_with(".py") || path.ends_with(".sh");
}

/// Returns the text that bash makes of a word, or nothing if that depends on the node.
std::optional<std::string> literal_path(std::string word, const Task& task) {
  word = replace_all(replace_all(word, "\"", ""), "'", "");
  word = replace_all(word, fmt::format("${{{}}}", code_folder_variable), task.code_folder());
  word = replace_all(word, fmt::format("${}", code_folder_variable), task.code_folder());
  if (word.find_first_of("$`*?[{~\\=") != std::string::npos || word.starts_with('-')) {
    return std::nullopt;
  }
  return word;
}

/// Returns the script that the command runs, as it is written there.
std::optional<std::string> script_run_by(std::span<const std::string> words, const Task& task) {
  while (!words.empty() && is_listed_in(words.front(), " exec nohup time ")) {
    words = words.subspan(1);
  }
  if (words.empty()) {
    return std::nullopt;
  }
  if (auto path = literal_path(words.front(), task); path && has_script_ending(*path)) {
    return contains(*path, "/") ? path : std::nullopt;  // A bare name is looked for on the PATH.
  }
  const std::string program = Path(words.front()).filename();
  const bool is_launcher =
      is_listed_in(program, " accelerate deepspeed horovodrun mpiexec mpirun srun torchrun ");
  bool takes_any_word = is_launcher;
  if (!is_launcher && !program.starts_with("python") && !is_listed_in(program, " bash sh ")) {
    return std::nullopt;
  }
  for (const std::string& word : words.subspan(1)) {
    if (auto path = literal_path(word, task); path && has_script_ending(*path)) {
      return path;
    }
    takes_any_word = takes_any_word || word.starts_with("torch.distributed.");
    // After a module, a command or an unknown script, the words are that one's own arguments.
    const bool is_own_argument = word == "-c" || (is_launcher && word == "-m") ||
                                 (!takes_any_word && !word.starts_with('-'));
    if (is_own_argument || contains(word, ".py") || contains(word, ".sh") ||
        is_listed_in(word, " --chdir --wdir -wdir -D ") || word.starts_with("--chdir=")) {
      break;
    }
  }
  return std::nullopt;
}

/// Returns whether the command may add files to the code, test for them, or change folder in a way
/// that is not followed here.
bool hides_later_paths(const shell::Command& command) {
  const std::string name = command.words.empty() ? "" : command.words.front();
  const std::string argument = command.words.size() > 1 ? command.words[1] : "";
  if (is_listed_in(name, " . source ")) {
    return !contains(argument, "activate") && !contains(argument, "conda") &&
           !contains(argument, "bashrc");
  }
  return is_listed_in(
      name, " [ [[ cp curl eval git ln make mv popd pushd rsync scp tar test tosutil unzip wget ");
}

/// Returns the path within the code, or nothing if it is outside it or on a storage.
std::optional<std::string> path_in_code(const Path& path, const Task& task) {
  const std::string whole = path.lexically_normal();
  const auto with_slash = [](const std::string& folder) -> std::string {
    return (Path(folder) / "").lexically_normal();
  };
  const auto holds_it = [&](const Storage& storage) {
    return whole.starts_with(with_slash(storage.mount_path));
  };
  const std::string folder = with_slash(task.code_folder());
  if (!whole.starts_with(folder) || std::ranges::any_of(task.storages, holds_it)) {
    return std::nullopt;
  }
  return whole.substr(folder.size());
}

/// Returns the first script that the task runs, as a path within its code. Later ones are left
/// alone, since the first may make them.
std::optional<std::string> first_script_in_code(const Task& task) {
  Path folder = task.code_folder();
  bool has_moved = false;
  for (const shell::Command& command : shell::read_script(task.command()).commands) {
    const bool is_branch = std::ranges::any_of(command.keywords, [](const std::string& word) {
      return is_listed_in(word, " if case while until ");
    });
    const bool may_undo_move = has_moved && command.words.empty() && !command.keywords.empty();
    if (is_branch || may_undo_move || hides_later_paths(command)) {
      break;
    }
    if (command.is_substituted || command.words.empty()) {
      continue;
    }
    if (command.words.front() == "cd") {
      const auto target =
          command.words.size() == 2 ? literal_path(command.words[1], task) : std::nullopt;
      if (!target) {
        break;
      }
      folder /= *target;
      has_moved = true;
    } else if (const std::optional<std::string> script = script_run_by(command.words, task)) {
      return path_in_code(folder / *script, task);
    }
  }
  return std::nullopt;
}

bool may_hold(const Snapshot& code, const std::string& path) {
  return std::ranges::any_of(code.entries, [&](const CodeEntry& entry) {
    return entry.path == path ||
           (entry.kind == CodeEntry::Kind::Link && path.starts_with(entry.path + '/'));
  });
}

std::string missing_script_help(const std::string& script, const Task& task, const Snapshot& code,
                                const Path& task_file) {
  if (!code.root_name.empty() && may_hold(code, code.root_name + '/' + script)) {
    return fmt::format("it is at `{}/{}`; to upload the folder's contents, write `{}/`",
                       code.root_name, script, task.code_path);
  }
  if (code.root_name.empty() && path_exists(code.root / script)) {
    return "the file is there, but is left out: check `.gitignore` and `.mltaskignore`";
  }
  const Path beside_file = task_file.parent_path();
  if (!beside_file.empty() && path_exists(beside_file / task.code_path / script)) {
    return fmt::format(
        "`UserCodePath` starts from the current folder, and not from the task file's; run this "
        "from {}",
        beside_file.native());
  }
  for (const CodeEntry& entry : code.entries) {
    if (Path(entry.path).filename() == Path(script).filename()) {
      return fmt::format("the code has `{}`", entry.path);
    }
  }
  return "`UserCodePath` starts from the current folder; if the image has the script, give its "
         "absolute path";
}

}  // namespace

Findings find_missing_script(const Task& task, const Snapshot& code, const Path& task_file) {
  const std::optional<std::string> script = first_script_in_code(task);
  if (!script || is_batch_script(task) || may_hold(code, *script)) {
    return {};
  }
  // The command may first write the script, as in `cat >run.sh`.
  const std::string command = task.command();
  const std::string name = Path(*script).filename();
  if (contains_any(command, {'>' + name, "> " + name, "<<"})) {
    return {};
  }
  return {{Severity::Warning, "script-not-in-code", "UserCodePath",
           fmt::format("`Entrypoint` runs `{}`, which is not in the code from {}", *script,
                       code.root.native()),
           missing_script_help(*script, task, code, task_file)}};
}

}  // namespace ml_task
