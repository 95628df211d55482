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

  /// Returns whether the last pattern that matches ignores the path, or nothing if none matches.
  /// `path` is split at its slashes. `path[first]` is the first part below the ignore file's
  /// folder.
  [[nodiscard]] std::optional<bool> ignores(const Strings& path, std::size_t first,
                                            bool is_folder) const;

 private:
  struct Pattern {
    Strings parts;
    bool is_negated = false;
    bool is_anchored = false;
    bool only_folders = false;

    [[nodiscard]] bool matches(const Strings& path, std::size_t first, bool is_folder) const;
  };

  /// Returns nothing for a comment or a blank line.
  static std::optional<Pattern> parse_line(std::string_view line);

  std::vector<Pattern> patterns_;  ///< the file's last pattern comes first
};

}  // namespace ml_task
