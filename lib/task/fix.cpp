#include "task/fix.hpp"

#include <fmt/core.h>

#include "document/edit.hpp"
#include "task/task_file.hpp"

namespace ml_task {

FixedFile fix_task_file(SourcePtr source) {
  constexpr int max_passes = 10;
  Strings changes;
  for (int pass = 0; pass < max_passes; ++pass) {
    std::vector<Edit> edits;
    for (const Diagnostic& diagnostic : TaskFile(source).diagnostics().sorted()) {
      // A file with tabs is read from a copy with spaces. Fixes to that wait for the next pass.
      const bool has_fix = !diagnostic.fix.empty() && diagnostic.fix.front().span.source == source;
      // A value with an anchor draws the same diagnostic at each alias.
      const bool is_new = edits.empty() || edits.back().span.begin != diagnostic.span.begin;
      if (has_fix && is_new) {
        edits.insert(edits.end(), diagnostic.fix.begin(), diagnostic.fix.end());
        changes.push_back(
            fmt::format("line {}: {}", diagnostic.span.position().line, diagnostic.message));
      }
    }
    if (edits.empty()) {
      break;
    }
    source = make_source(source->name, apply_edits(source, std::move(edits)));
  }
  return {.text = source->text, .changes = std::move(changes)};
}

}  // namespace ml_task
