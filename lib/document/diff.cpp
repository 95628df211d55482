#include "document/diff.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "document/edit.hpp"

namespace ml_task {
namespace {

constexpr std::size_t context_lines = 2;

/// Returns the text's lines, each with its line feed if it has one.
Strings lines_of(const std::string& text) {
  Strings lines = split(text, '\n');
  std::for_each(lines.begin(), lines.end() - 1, [](std::string& line) { line += '\n'; });
  if (lines.back().empty()) {
    lines.pop_back();
  }
  return lines;
}

std::string marked(char mark, const std::string& line) {
  return mark + line + (line.ends_with('\n') ? "" : "\n\\ No newline at end of file\n");
}

std::size_t count_same_at_start(const Strings& before, const Strings& after) {
  return std::ranges::mismatch(before, after).in1 - before.begin();
}

/// Counts the lines that both end with, apart from the `same_at_start` lines that both begin with.
std::size_t count_same_at_end(const Strings& before, const Strings& after,
                              std::size_t same_at_start) {
  const std::size_t max_count = std::min(before.size(), after.size()) - same_at_start;
  std::size_t count = 0;
  while (count < max_count &&
         before[before.size() - 1 - count] == after[after.size() - 1 - count]) {
    ++count;
  }
  return count;
}

/// Returns the lines of a hunk. An old line counts as kept if it comes again within the few lines
/// that one edit can add.
std::string hunk_lines(std::span<const std::string> before, std::span<const std::string> after) {
  constexpr std::size_t max_added_lines = 7;
  std::string text;
  auto next = after.begin();
  for (const std::string& line : before) {
    const auto window_end = next + std::min<std::size_t>(max_added_lines + 1, after.end() - next);
    const auto match = std::find(next, window_end, line);
    if (match == window_end) {
      text += marked('-', line);
      continue;
    }
    for (; next != match; ++next) {
      text += marked('+', *next);
    }
    text += marked(' ', line);
    ++next;
  }
  for (; next != after.end(); ++next) {
    text += marked('+', *next);
  }
  return text;
}

}  // namespace

std::string unified_diff(const SourcePtr& source, const std::vector<Edit>& edits) {
  const Strings before = lines_of(source->text);
  const Strings after = lines_of(apply_edits(source, edits));
  const std::size_t same_at_start = count_same_at_start(before, after);
  const std::size_t same_at_end = count_same_at_end(before, after, same_at_start);
  const std::size_t first = same_at_start - std::min(same_at_start, context_lines);
  const std::size_t left_off = same_at_end - std::min(same_at_end, context_lines);
  const auto old_lines = std::span(before).subspan(first, before.size() - left_off - first);
  const auto new_lines = std::span(after).subspan(first, after.size() - left_off - first);
  const std::string heading =
      fmt::format("--- {0}\n+++ {0}\n@@ -{1},{2} +{1},{3} @@\n", source->name, first + 1,
                  old_lines.size(), new_lines.size());
  return heading + hunk_lines(old_lines, new_lines);
}

}  // namespace ml_task
