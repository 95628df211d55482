#include "document/diagnostic.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

namespace ml_task {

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
  } else {
    ++(diagnostic.severity == Severity::Error ? dropped_errors_ : dropped_others_);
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
  std::ranges::stable_sort(result, {}, [](const Diagnostic& diagnostic) {
    const Span& span = diagnostic.span;
    const bool in_file = span.source && span.source->is_file;
    return std::tuple(!in_file, in_file ? span.begin : 0);
  });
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
