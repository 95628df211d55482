#include "server/runner/sandbox.hpp"

#include <algorithm>

#include "util/process.hpp"

namespace ml_task::server {
namespace {

namespace fs = std::filesystem;

bool is_within(const Path& path, const Path& folder) {
  return std::mismatch(folder.begin(), folder.end(), path.begin(), path.end()).first ==
         folder.end();
}

/// Adds options that show each entry of `folder` in the sandbox, except for the bindings' targets.
void mirror(const Path& folder, const std::vector<Binding>& bindings, Strings& options) {
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
    const Path& path = entry.path();
    if (std::ranges::count(bindings, path, &Binding::target) > 0) {
      continue;
    }
    const auto is_below = [&](const Binding& binding) { return is_within(binding.target, path); };
    if (std::ranges::any_of(bindings, is_below)) {
      mirror(path, bindings, options);
    } else if (entry.is_symlink(ignored)) {
      options.insert(options.end(), {"--symlink", fs::read_symlink(path, ignored), path});
    } else if (path_exists(path)) {
      options.insert(options.end(), {"--dev-bind-try", path, path});
    }
  }
}

/// Resolves links where it can, and drops any trailing slash.
Path normal_target(const Path& target) {
  std::error_code failure;
  Path resolved = fs::weakly_canonical(target, failure);
  if (failure) {
    resolved = target.lexically_normal();
  }
  return (resolved / "").parent_path();
}

}  // namespace

std::optional<Path> find_bubblewrap(const Variables& environment) {
  std::optional<Path> program = find_program("bwrap", environment);
  if (!program) {
    return std::nullopt;
  }
  const Program trial{.arguments = {*program, "--dev-bind", "/", "/", "/bin/sh", "-c", ":"}};
  if (wait_for_exit(start_process(trial)) != 0) {
    return std::nullopt;
  }
  return program;
}

Strings sandbox_options(std::vector<Binding> bindings) {
  for (Binding& binding : bindings) {
    binding.target = normal_target(binding.target);
  }
  std::ranges::sort(bindings, {}, &Binding::target);
  Strings options;
  mirror("/", bindings, options);
  for (const Binding& binding : bindings) {
    if (binding.is_link) {
      options.insert(options.end(), {"--symlink", binding.source, binding.target});
      continue;
    }
    make_directories(binding.source);
    // bubblewrap cannot make a mount point inside a read-only mount.
    for (const Binding& inner : bindings) {
      if (inner.target != binding.target && is_within(inner.target, binding.target)) {
        make_directories(binding.source / inner.target.lexically_relative(binding.target));
      }
    }
    options.insert(options.end(),
                   {binding.read_only ? "--ro-bind" : "--bind", binding.source, binding.target});
  }
  return options;
}

}  // namespace ml_task::server
