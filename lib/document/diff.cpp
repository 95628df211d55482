#include "document/diff.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "document/edit.hpp"

namespace ml_task {
namespace {

constexpr std::size_t context_lines = 2;

/// Each with its line feed, if it has one.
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

}  // namespace

std::string unified_diff(const SourcePtr& source, const std::vector<Edit>& edits) {
  const Strings before = lines_of(source->text);
  const Strings after = lines_of(apply_edits(source, edits));
  const auto same_at_start =
      static_cast<std::size_t>(std::ranges::mismatch(before, after).in1 - before.begin());
  const auto same_at_end = static_cast<std::size_t>(
      std::mismatch(before.rbegin(), before.rend() - static_cast<std::ptrdiff_t>(same_at_start),
                    after.rbegin(), after.rend() - static_cast<std::ptrdiff_t>(same_at_start))
          .first -
      before.rbegin());
  const std::size_t first = same_at_start - std::min(same_at_start, context_lines);
  const std::size_t left_off = same_at_end - std::min(same_at_end, context_lines);
  const std::size_t old_end = before.size() - left_off;
  const std::size_t new_end = after.size() - left_off;

  std::string diff = fmt::format("--- {0}\n+++ {0}\n@@ -{1},{2} +{1},{3} @@\n", source->name,
                                 first + 1, old_end - first, new_end - first);
  // A line counts as kept if it comes again within the few lines that one edit adds.
  constexpr std::size_t longest_addition = 7;
  std::size_t next = first;
  for (std::size_t i = first; i < old_end; ++i) {
    std::size_t match = next;
    while (match < std::min(new_end, next + longest_addition) && after[match] != before[i]) {
      ++match;
    }
    const bool is_kept = match < new_end && after[match] == before[i];
    for (; is_kept && next < match; ++next) {
      diff += marked('+', after[next]);
    }
    diff += marked(is_kept ? ' ' : '-', before[i]);
    next += is_kept ? 1 : 0;
  }
  for (; next < new_end; ++next) {
    diff += marked('+', after[next]);
  }
  return diff;
}

}  // namespace ml_task
