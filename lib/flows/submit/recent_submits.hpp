#pragma once

#include <optional>
#include <string>

#include "util/cache_file.hpp"
#include "util/text.hpp"

namespace ml_task {

/// The tasks that one login has created from this machine in the last few minutes. A listing may
/// not show them yet, but `@last` and `MaxGpus` must know of them. It is a cache file of JSON
/// lines, each with `"Version":1`.
class RecentSubmits {
 public:
  /// `folder` and `scope` are those of SendOptions, and `login` is Account::login().
  RecentSubmits(const Path& folder, const std::string& scope, const std::string& login)
      : file_(folder, scope + '\n' + login) {}

  void add(const std::string& id, const std::string& name) const;
  /// Returns the ids of those with that name, or of all, newest first.
  [[nodiscard]] Strings ids(const std::optional<std::string>& name) const;

 private:
  CacheFile file_;
};

}  // namespace ml_task
