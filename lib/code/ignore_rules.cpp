#include "code/ignore_rules.hpp"

#include <fnmatch.h>

#include <algorithm>

namespace ml_task {
namespace {

/// A space with a backslash before it stays.
std::string_view without_trailing_spaces(std::string_view line) {
  std::size_t end = 0;
  for (std::size_t at = 0; at < line.size(); ++at) {
    if (line[at] != ' ') {
      at += line[at] == '\\' ? 1 : 0;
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
  // reached[n]: the pattern's parts so far can match the first n parts of the path.
  std::vector<bool> reached(path.size() - first + 1);
  reached[0] = true;
  for (const std::string& part : pattern) {
    std::vector<bool> next(reached.size());
    for (std::size_t n = 0; n < reached.size(); ++n) {
      if (!is_any_depth(part)) {
        next[n] = n > 0 && reached[n - 1] && part_matches(part, path[first + n - 1]);
      } else {
        // At the end, `**` is what is inside a folder, and not the folder itself.
        next[n] =
            (n > 0 && (reached[n - 1] || next[n - 1])) || (reached[n] && &part != &pattern.back());
      }
    }
    reached = std::move(next);
  }
  return reached.back();
}

}  // namespace

IgnoreRules::IgnoreRules(std::string_view text) {
  for (const std::string& written : split(text, '\n')) {
    std::string_view line = written;
    line = without_trailing_spaces(line.substr(0, line.size() - (line.ends_with('\r') ? 1 : 0)));
    if (line.starts_with('#')) {
      continue;
    }
    Pattern pattern{.is_negated = line.starts_with('!'), .only_folders = line.ends_with('/')};
    line.remove_prefix(pattern.is_negated ? 1 : 0);
    line.remove_suffix(pattern.only_folders ? 1 : 0);
    pattern.is_anchored = contains(line, "/");
    line.remove_prefix(line.starts_with('/') ? 1 : 0);
    if (!line.empty()) {
      pattern.parts = split(line, '/');
      patterns_.push_back(std::move(pattern));
    }
  }
  std::ranges::reverse(patterns_);
}

std::optional<bool> IgnoreRules::ignores(const Strings& path, std::size_t first,
                                         bool is_folder) const {
  for (const Pattern& pattern : patterns_) {
    if ((is_folder || !pattern.only_folders) &&
        (pattern.is_anchored ? path_matches(pattern.parts, path, first)
                             : part_matches(pattern.parts.front(), path.back()))) {
      return !pattern.is_negated;
    }
  }
  return std::nullopt;
}

}  // namespace ml_task
