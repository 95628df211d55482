#pragma once

#include <optional>
#include <vector>

#include "document/diagnostic.hpp"
#include "document/node.hpp"

// Finds the characters that input methods, word processors and web pages put in place of YAML's
// own. Each is reported with a fix. yaml-cpp would silently read "a：1" as one word, not as a key.

namespace ml_task {

/// Reports odd spaces in indentation and around keys, and full-width colons after keys.
std::vector<Diagnostic> find_look_alikes(const SourcePtr& source);

/// Reports curly quotes around a value without quotes, or an odd space at either end of it. Unless
/// `is_text` is true, it also reports any full-width letter, digit or sign.
std::optional<Diagnostic> find_look_alike(const Node& scalar, bool is_text);

/// Reports a full-width comma in `[a，b]`, which YAML reads as one item.
std::optional<Diagnostic> find_full_width_comma(const Node& list);

}  // namespace ml_task
