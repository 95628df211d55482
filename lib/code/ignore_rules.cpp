#include "code/ignore_rules.hpp"

#include <fnmatch.h>

#include <algorithm>

namespace ml_task {
namespace {

/// Removes trailing spaces, except one that is escaped by a backslash.
std::string_view without_trailing_spaces(std::string_view line) {
  std::size_t end = 0;
  for (std::size_t at = 0; at < line.size(); ++at) {
    if (line[at] == '\\') {
      ++at;
      end = at + 1;
    } else if (line[at] != ' ') {
      end = at + 1;
    }
  }
  return line.substr(0, end);
}

bool part_matches(const std::string& pattern, const std::string& name) {
  return fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
}

bool is_any_depth(const std::string& part) {
  return part.size() >= 2 && part.find_first_not_of('*') == std::string::npos;
}

bool path_matches(const Strings& pattern, const Strings& path, std::size_t first) {
  // reached[n] says that the pattern's parts so far can match the first n parts of the path.
  std::vector<bool> reached(path.size() - first + 1);
  reached[0] = true;
  for (const std::string& part : pattern) {
    // `**` may match no part at all, except at the end: `a/**` does not match `a` itself.
    const bool may_match_nothing = is_any_depth(part) && &part != &pattern.back();
    std::vector<bool> next = may_match_nothing ? reached : std::vector<bool>(reached.size());
    for (std::size_t n = 1; n < reached.size(); ++n) {
      if (is_any_depth(part)) {
        next[n] = next[n] || next[n - 1] || reached[n - 1];
      } else {
        next[n] = reached[n - 1] && part_matches(part, path[first + n - 1]);
      }
    }
    reached = std::move(next);
  }
  return reached.back();
}

}  // namespace

IgnoreRules::IgnoreRules(std::string_view text) {
  for (const std::string& line : split(text, '\n')) {
    if (std::optional<Pattern> pattern = parse_line(line)) {
      patterns_.push_back(std::move(*pattern));
    }
  }
  std::ranges::reverse(patterns_);
}

std::optional<IgnoreRules::Pattern> IgnoreRules::parse_line(std::string_view line) {
  if (line.ends_with('\r')) {
    line.remove_suffix(1);
  }
  line = without_trailing_spaces(line);
  if (line.starts_with('#')) {
    return std::nullopt;
  }
  Pattern pattern;
  if (line.starts_with('!')) {
    pattern.is_negated = true;
    line.remove_prefix(1);
  }
  if (line.ends_with('/')) {
    pattern.only_folders = true;
    line.remove_suffix(1);
  }
  pattern.is_anchored = contains(line, "/");
  if (line.starts_with('/')) {
    line.remove_prefix(1);
  }
  if (line.empty()) {
    return std::nullopt;
  }
  pattern.parts = split(line, '/');
  return pattern;
}

bool IgnoreRules::Pattern::matches(const Strings& path, std::size_t first, bool is_folder) const {
  if (only_folders && !is_folder) {
    return false;
  }
  if (is_anchored) {
    return path_matches(parts, path, first);
  }
  return part_matches(parts.front(), path.back());
}

std::optional<bool> IgnoreRules::ignores(const Strings& path, std::size_t first,
                                         bool is_folder) const {
  for (const Pattern& pattern : patterns_) {
    if (pattern.matches(path, first, is_folder)) {
      return !pattern.is_negated;
    }
  }
  return std::nullopt;
}

}  // namespace ml_task
