#include "code/ignore_stack.hpp"

#include "util/unicode.hpp"

namespace ml_task {

void IgnoreStack::enter(const Path& folder, std::size_t depth) {
  add(git_levels_, folder / ".gitignore", depth);
  add(ml_task_levels_, folder / ".mltaskignore", depth);
}

void IgnoreStack::enter_repository(const Path& folder, std::size_t depth) {
  checkouts_.push_back({.repository = Repository(folder), .depth = depth});
  add(git_levels_, checkouts_.back().repository.exclude_file(), depth);
}

void IgnoreStack::enter_ignored_folder(std::size_t depth) {
  if (!is_in_ignored_folder()) {
    checkouts_.back().ignored_folder_depth = depth;
  }
}

void IgnoreStack::leave(std::size_t depth) {
  const auto is_left = [&](const auto& entered) { return entered.depth >= depth; };
  std::erase_if(git_levels_, is_left);
  std::erase_if(ml_task_levels_, is_left);
  std::erase_if(checkouts_, is_left);
  if (is_in_ignored_folder() && checkouts_.back().ignored_folder_depth >= depth) {
    checkouts_.back().ignored_folder_depth.reset();
  }
}

IgnoreStack::Verdict IgnoreStack::judge(const Strings& path, bool is_folder) {
  if (is_untracked_in_ignored_folder(path)) {
    return Verdict::Ignored;
  }
  if (const std::optional<bool> is_ignored = ignores(ml_task_levels_, 0, path, is_folder)) {
    return *is_ignored ? Verdict::Ignored : Verdict::Kept;
  }
  const std::size_t top = checkouts_.empty() ? 0 : checkouts_.back().depth;
  const bool is_ignored_by_git =
      is_in_ignored_folder() || ignores(git_levels_, top, path, is_folder).value_or(false);
  if (!is_ignored_by_git) {
    return Verdict::Kept;
  }
  return is_tracked(path) ? Verdict::Tracked : Verdict::Ignored;
}

bool IgnoreStack::is_untracked_in_ignored_folder(const Strings& path) {
  return is_in_ignored_folder() && !is_tracked(path);
}

void IgnoreStack::add(std::vector<Level>& levels, const Path& file, std::size_t depth) {
  if (std::error_code ignored; std::filesystem::is_regular_file(file, ignored)) {
    levels.push_back({IgnoreRules(decode_text_file(read_file(file).value_or(""))), depth});
  }
}

std::optional<bool> IgnoreStack::ignores(const std::vector<Level>& levels, std::size_t min_depth,
                                         const Strings& path, bool is_folder) {
  for (auto level = levels.rbegin(); level != levels.rend() && level->depth >= min_depth; ++level) {
    if (const std::optional<bool> verdict = level->rules.ignores(path, level->depth, is_folder)) {
      return verdict;
    }
  }
  return std::nullopt;
}

bool IgnoreStack::is_in_ignored_folder() const {
  return !checkouts_.empty() && checkouts_.back().ignored_folder_depth;
}

bool IgnoreStack::is_tracked(const Strings& path) {
  if (checkouts_.empty()) {
    return false;
  }
  Checkout& checkout = checkouts_.back();
  const Strings from_top(path.begin() + static_cast<std::ptrdiff_t>(checkout.depth), path.end());
  const bool is_tracked = checkout.repository.tracks(join(from_top, "/"));
  if (git_failure_.empty()) {
    git_failure_ = checkout.repository.failure();
  }
  return is_tracked;
}

}  // namespace ml_task
