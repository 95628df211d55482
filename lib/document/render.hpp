#pragma once

#include <string>

#include "document/diagnostic.hpp"
#include "util/error.hpp"
#include "util/style.hpp"

// Turns diagnostics into text for people.

namespace ml_task {

/// Returns a word such as "warning:", in its colour.
std::string render_severity(Severity severity, Palette palette);

/// Returns the diagnostics as a compiler shows them: the place, the message and the code, then the
/// line of the source with secrets masked, then the help. A note has no place and no line.
std::string render(const Diagnostics& diagnostics, Palette palette,
                   Severity min_severity = Severity::Note);

/// Throws an Error that shows all the diagnostics, if any of them is an error.
void throw_if_errors(const Diagnostics& diagnostics, ErrorKind kind, const Source& source);

}  // namespace ml_task
