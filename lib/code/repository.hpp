#pragma once

#include <optional>
#include <string>

#include "util/files.hpp"
#include "util/text.hpp"

namespace ml_task {

/// What an upload needs to know of one git checkout, which may be a submodule or a worktree.
class Repository {
 public:
  /// `top` is the folder that holds `.git`.
  explicit Repository(const Path& top);

  /// The path of its `info/exclude`, which need not exist.
  [[nodiscard]] Path exclude_file() const;

  /// Whether git tracks `path`, which starts at the top, or anything below it. The first call runs
  /// git. If that fails, nothing counts as tracked, and failure() says why.
  bool tracks(const std::string& path);
  [[nodiscard]] const std::string& failure() const { return failure_; }

 private:
  Strings list_tracked();

  Path top_;
  Path git_folder_;
  std::optional<Strings> tracked_;  ///< sorted by their bytes, as git lists them
  std::string failure_;
};

}  // namespace ml_task
