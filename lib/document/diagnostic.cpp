#include "document/diagnostic.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace ml_task {
namespace {

/// Returns a number to sort by. A diagnostic that has no place in a file comes last.
std::size_t offset_in_file(const Diagnostic& diagnostic) {
  const Span& span = diagnostic.span;
  return span.source && span.source->is_file ? span.begin : std::string::npos;
}

}  // namespace

std::string_view severity_name(Severity severity) {
  switch (severity) {
    case Severity::Note:
      return "note";
    case Severity::Warning:
      return "warning";
    case Severity::Error:
      break;
  }
  return "error";
}

void Diagnostics::add(Diagnostic diagnostic) {
  constexpr std::size_t max_kept = 200;
  if (kept_.size() < max_kept) {
    kept_.push_back(std::move(diagnostic));
  } else if (diagnostic.severity == Severity::Error) {
    ++dropped_errors_;
  } else {
    ++dropped_others_;
  }
}

void Diagnostics::promote_warnings() {
  for (Diagnostic& diagnostic : kept_) {
    if (diagnostic.severity == Severity::Warning) {
      diagnostic.severity = Severity::Error;
    }
  }
}

std::vector<Diagnostic> Diagnostics::sorted() const {
  std::vector<Diagnostic> result = kept_;
  std::ranges::stable_sort(result, {}, offset_in_file);
  if (const std::size_t dropped = dropped_errors_ + dropped_others_; dropped > 0) {
    result.push_back({.severity = dropped_errors_ > 0 ? Severity::Error : Severity::Warning,
                      .code = "too-many-problems",
                      .message = fmt::format("{} more problems are not shown", dropped)});
  }
  return result;
}

std::size_t Diagnostics::count(Severity severity) const {
  return std::ranges::count(kept_, severity, &Diagnostic::severity) +
         (severity == Severity::Error ? dropped_errors_ : 0);
}

}  // namespace ml_task
