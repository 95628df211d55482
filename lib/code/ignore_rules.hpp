#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "util/text.hpp"

namespace ml_task {

/// The patterns of one file in the syntax of .gitignore.
class IgnoreRules {
 public:
  explicit IgnoreRules(std::string_view text);

  /// Whether the last pattern that matches ignores the path; nothing if none matches. The path is
  /// given in parts, and starts at `path[first]`, just below the file's own folder.
  [[nodiscard]] std::optional<bool> ignores(const Strings& path, std::size_t first,
                                            bool is_folder) const;

 private:
  struct Pattern {
    Strings parts;
    bool is_negated = false;
    bool is_anchored = false;
    bool only_folders = false;
  };

  std::vector<Pattern> patterns_;
};

}  // namespace ml_task
