#pragma once

#include <string>

#include "document/diagnostic.hpp"
#include "util/error.hpp"
#include "util/style.hpp"

namespace ml_task {

/// "warning:", in its colour.
std::string render_severity(Severity severity, Palette palette);

/// As a compiler shows them: place, message and code, the source line with a caret, then the fix.
/// A note takes no excerpt. Concealed text is masked.
std::string render(const Diagnostics& diagnostics, Palette palette,
                   Severity least = Severity::Note);

/// For a settings file that has to be right before anything else can run.
void throw_if_errors(const Diagnostics& diagnostics, ErrorKind kind, const Source& source);

}  // namespace ml_task
