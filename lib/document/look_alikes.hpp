#pragma once

#include <optional>
#include <vector>

#include "document/diagnostic.hpp"
#include "document/node.hpp"

// Characters that input methods, word processors and web pages put in place of YAML's own. They are
// reported, with a fix, and never guessed at.

namespace ml_task {

/// Odd spaces in indentation and around keys, and full-width colons after keys.
std::vector<Diagnostic> find_look_alikes(const SourcePtr& source);

/// In a value without quotes: curly quotes around it, an odd space at either end and, unless it
/// `is_text`, any full-width letter, digit or sign.
std::optional<Diagnostic> find_look_alike(const Node& scalar, bool is_text);

/// A full-width comma in `[a，b]`, which YAML reads as one item.
std::optional<Diagnostic> find_full_width_comma(const Node& list);

}  // namespace ml_task
