#include "code/repository.hpp"

#include <algorithm>

#include "util/child.hpp"

namespace ml_task {
namespace {

/// Reads a one-line file such as `gitdir: PATH`, and returns the folder that follows `prefix`.
Path folder_named_in(const Path& file, std::string_view prefix, const Path& fallback) {
  if (std::error_code ignored; !std::filesystem::is_regular_file(file, ignored)) {
    return fallback;
  }
  const std::string line = read_file(file).value_or("");
  if (!line.starts_with(prefix)) {
    return fallback;
  }
  return file.parent_path() / trim(line.substr(prefix.size()));
}

/// In a git hook, variables such as GIT_DIR would point git at another repository.
Variables environment_for_git(const Path& top) {
  Variables environment = process_environment();
  std::erase_if(environment, [](const auto& variable) {
    return variable.first.starts_with("GIT_") && !variable.first.starts_with("GIT_CONFIG");
  });
  environment["GIT_CEILING_DIRECTORIES"] = top.parent_path();
  return environment;
}

}  // namespace

Repository::Repository(const Path& top)
    : top_(std::filesystem::canonical(top)),
      git_folder_(folder_named_in(top_ / ".git", "gitdir:", top_ / ".git")) {}

Path Repository::exclude_file() const {
  return folder_named_in(git_folder_ / "commondir", "", git_folder_) / "info/exclude";
}

bool Repository::tracks(const std::string& path) {
  if (!tracked_) {
    tracked_ = list_tracked();
  }
  if (std::ranges::binary_search(*tracked_, path)) {
    return true;
  }
  const std::string folder = path + '/';
  const auto first_below = std::ranges::lower_bound(*tracked_, folder);
  return first_below != tracked_->end() && first_below->starts_with(folder);
}

Strings Repository::list_tracked() {
  if (!path_exists(git_folder_ / "index")) {
    return {};
  }
  const Variables environment = environment_for_git(top_);
  const std::optional<Path> program = find_program("git", environment);
  if (!program) {
    failure_ = "`git` is not on the PATH";
    return {};
  }
  // With `core.fsmonitor` set, git would start a hook or a daemon.
  Child git({.arguments = {*program, "-c", "core.fsmonitor=", "ls-files", "-z"},
             .environment = environment,
             .directory = top_});
  if (git.finish() != 0) {
    failure_ = "`git ls-files` failed: " + split(trim(git.errors), '\n').front();
    return {};
  }
  Strings paths = split(git.output, '\0');
  paths.pop_back();
  return paths;
}

}  // namespace ml_task
