#pragma once

#include <optional>

#include "document/diagnostic.hpp"
#include "document/node.hpp"

// Reads a file that is indented with tabs. YAML forbids that and yaml-cpp refuses it, but the
// manual promises to read such a file if its meaning is clear.
//
// The file is parsed with tabs of 4, 2 and 8 spaces, because no single width is enough:
// - "a:\n\t- b: 1\n\t\tc: 2" is YAML only with 2, so it is read that way.
// - "a:\n    b:\n\tc: 1" has `c` beside `b` with 4, but inside `b` with 8, so it is refused.
// A file without indenting tabs is never parsed here.

namespace ml_task {

/// Returns nothing if no tab indents the source. Otherwise returns its document, and adds a warning
/// whose fix replaces the tabs. Throws SyntaxError if no width gives a document, or two differ.
std::optional<Node> read_tab_indented(const SourcePtr& source, Diagnostics& diagnostics);

}  // namespace ml_task
