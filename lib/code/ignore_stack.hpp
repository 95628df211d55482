#pragma once

#include <cstdint>

#include "code/ignore_rules.hpp"
#include "code/repository.hpp"
#include "util/files.hpp"

namespace ml_task {

/// The ignore files that apply to a folder: its own, and those of the folders above it. Each
/// `depth` is how many parts the folder is down the paths that will be asked about.
class IgnoreStack {
 public:
  enum class Verdict : std::uint8_t {
    Kept,
    Ignored,
    Tracked,  ///< git's patterns match it, but git tracks it or something below it
  };

  void enter(const Path& folder, std::size_t depth);
  /// From here down, only this repository's own patterns and tracked files count for git.
  void enter_repository(const Path& folder, std::size_t depth);
  /// For a folder whose verdict was Tracked. Below it, only tracked files are kept.
  void enter_ignored_folder(std::size_t depth);
  /// Adds patterns in git's syntax that apply from the top.
  void add_exclude_file(const Path& file) { add(gits_, file, 0); }
  void leave(std::size_t depth);

  /// The deepest file that has a say decides, and ours before git's.
  Verdict judge(const Strings& path, bool is_folder);
  /// Whether the path is ignored whatever kind of file it is, so that it need not be examined.
  bool is_untracked_in_ignored_folder(const Strings& path);
  /// Why git could not say what it tracks; empty if it always could.
  [[nodiscard]] const std::string& git_failure() const { return git_failure_; }

 private:
  struct Level {
    IgnoreRules rules;
    std::size_t depth;
  };
  struct Checkout {
    Repository repository;
    std::size_t depth;
    std::optional<std::size_t> ignored_folder_depth;
  };

  static void add(std::vector<Level>& levels, const Path& file, std::size_t depth);
  static std::optional<bool> ignores(const std::vector<Level>& levels, std::size_t min_depth,
                                     const Strings& path, bool is_folder);
  [[nodiscard]] bool is_in_ignored_folder() const;
  bool is_tracked(const Strings& path);

  std::vector<Level> gits_;
  std::vector<Level> ours_;
  std::vector<Checkout> checkouts_;  ///< the innermost is last
  std::string git_failure_;
};

}  // namespace ml_task
