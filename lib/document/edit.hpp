#pragma once

#include <string>
#include <vector>

#include "document/diagnostic.hpp"
#include "document/node.hpp"

// Changes to a file's text, which leave its comments, quoting and line ends alone.

namespace ml_task {

/// Makes those of the edits that are for this source. Of two that overlap, only the first is made.
std::string apply_edits(const SourcePtr& source, std::vector<Edit> edits);

/// The text with `value` at the path of keys, adding the mappings on the way that are missing.
/// `document` is the source as parsed. Throws Error if the file's layout does not allow it.
std::string with_value(const SourcePtr& source, const Node& document, const Strings& keys,
                       const std::string& value);

}  // namespace ml_task
