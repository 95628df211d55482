#pragma once

#include "code/ignore_rules.hpp"
#include "util/files.hpp"

namespace ml_task {

/// The ignore files that apply to a folder: its own, and those of the folders above it.
class IgnoreStack {
 public:
  /// Those of `folder`, which is `depth` parts down the paths that will be asked about.
  void enter(const Path& folder, std::size_t depth);
  void enter_repository(const Path& folder);
  void leave(std::size_t depth);

  /// The deepest file that has a say decides, and ours before git's.
  [[nodiscard]] bool ignores(const Strings& path, bool is_folder) const;

 private:
  struct Level {
    IgnoreRules rules;
    std::size_t depth;
  };

  static void add(std::vector<Level>& levels, const Path& file, std::size_t depth);

  std::vector<Level> gits_;
  std::vector<Level> ours_;
};

}  // namespace ml_task
