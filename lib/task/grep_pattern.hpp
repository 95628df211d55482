#pragma once

#include <optional>
#include <string>

// Checks the patterns of `Guard`. The node's `grep -E` reads them, so they are POSIX extended
// ones, and we check them with the C library's reader of those.

namespace ml_task {

struct PatternProblem {
  std::string message;
  std::string help;
};

/// Returns the pattern without the line break that a YAML block leaves at its end. grep would take
/// that for a second, empty pattern, which matches every line.
std::string as_one_line(const std::string& pattern);

/// Returns why grep would refuse the pattern, or would not read it as its author meant.
std::optional<PatternProblem> find_pattern_problem(const std::string& pattern);

/// These two take a pattern that has no problem.
bool matches_every_line(const std::string& pattern);
bool matches_only_one_text(const std::string& pattern);

}  // namespace ml_task
