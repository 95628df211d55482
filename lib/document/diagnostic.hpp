#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "document/source.hpp"

namespace ml_task {

enum class Severity { Note, Warning, Error };

std::string_view severity_name(Severity severity);

/// A second place that helps to explain a diagnostic.
struct Label {
  Span span;
  std::string text;
};

struct Edit {
  Span span;
  std::string replacement;
};

/// One problem in a document. Texts are in lower case, without a full stop, and quote keys and
/// values in backticks. Scripts may rely on the code, so a code is never renamed.
struct Diagnostic {
  Severity severity = Severity::Error;
  std::string code;
  std::string message;
  Span span;
  std::string help;  ///< the fix; may run over several lines
  std::vector<Label> labels;
  std::vector<Edit> fix;  ///< only if there can be no doubt of what was meant
};

/// Everything found in one document.
class Diagnostics {
 public:
  /// Past a limit, further ones are only counted.
  void add(Diagnostic diagnostic);
  /// Marks a secret, which excerpts will mask.
  void conceal(const Span& span) { concealed_.push_back(span); }
  void promote_warnings();

  /// In the order of the document.
  [[nodiscard]] std::vector<Diagnostic> sorted() const;
  [[nodiscard]] std::size_t count(Severity severity) const;
  [[nodiscard]] bool has_errors() const { return count(Severity::Error) > 0; }
  [[nodiscard]] const std::vector<Span>& concealed() const { return concealed_; }

 private:
  std::vector<Diagnostic> kept_;
  std::size_t dropped_errors_ = 0;
  std::size_t dropped_others_ = 0;
  std::vector<Span> concealed_;
};

}  // namespace ml_task
