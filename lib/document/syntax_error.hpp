#pragma once

#include <exception>
#include <optional>
#include <string>

#include "document/diagnostic.hpp"

// The messages for a text that is not YAML. yaml-cpp's own do not name the cause: for
// "a: echo b: c" it says "illegal map value", and not that the value needs quotes.

namespace ml_task {

struct SyntaxError : std::exception {
  explicit SyntaxError(Diagnostic found) : diagnostic(std::move(found)) {}
  Diagnostic diagnostic;
};

/// The code of a document that is over a limit.
inline constexpr const char* too_large_code = "too-large";
/// The problem of a text that goes on after its document has ended, without `---`.
inline constexpr const char* unmarked_document = "content after the end of the document";

/// What yaml-cpp reported, and what the events before its failure add to that.
struct ParserFailure {
  std::string problem;  ///< one of YAML::ErrorMsg, or `unmarked_document`
  Span place;
  Span last_quoted;                        ///< the last value in quotes before the failure
  std::optional<Span> open_bracket;        ///< the innermost `[` or `{` around the place
  std::optional<Span> line_without_colon;  ///< an earlier line that should have been a key
};

/// Returns a diagnostic that names the likely cause of the failure.
Diagnostic explain(const ParserFailure& failure);

Diagnostic unclosed_quote(const Span& place);
Diagnostic stray_tag(const Span& place);
Diagnostic stray_reference(const Span& place);
Diagnostic outside_first_document(const Span& place);

}  // namespace ml_task
