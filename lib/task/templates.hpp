#pragma once

#include <set>
#include <string>

#include "document/diagnostic.hpp"
#include "document/node.hpp"
#include "task/overrides.hpp"

// Task files that are templates. Both functions take a document that conform() has not seen yet.

namespace ml_task {

/// Replaces `${NAME}` and `${NAME:-default}` in every value, for the given names only, and returns
/// those that it met. In a command the value is quoted, so that it stays one word of text, unless
/// it is the whole `Entrypoint`, or the whole `Args` and from `--var`. A value that cannot be made
/// safe in its place is an error. One from `--var` that is used nowhere draws a warning.
std::set<std::string> fill_variables(const Overrides& overrides, Node& document,
                                     Diagnostics& diagnostics);

/// Reports what is still to be filled in. A template's variable, where no shell would expand it, is
/// an error, and its value becomes Rejected. What only looks like sample text is a warning.
void find_unfilled(Node& document, Diagnostics& diagnostics);

}  // namespace ml_task
