#pragma once

#include <exception>
#include <string_view>

#include "document/diagnostic.hpp"

namespace ml_task {

/// Why a text is not a document.
struct SyntaxError : std::exception {
  explicit SyntaxError(Diagnostic found) : diagnostic(std::move(found)) {}
  Diagnostic diagnostic;
};

/// A failure in libyaml's words, such as "did not find expected key" "while parsing a block
/// mapping".
struct ParserFailure {
  std::string_view problem;
  Span place;
  std::string_view context;
  Span context_start;
  Span last_quoted;  ///< the last value in quotes that it got through
};

/// Those words speak of the parser's state, so this names the likely cause in their place.
Diagnostic explain(const ParserFailure& failure);

Diagnostic stray_tag(const Span& place);
Diagnostic stray_reference(const Span& place);
Diagnostic outside_first_document(const Span& place);

}  // namespace ml_task
