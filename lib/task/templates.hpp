#pragma once

#include <set>
#include <string>

#include "document/diagnostic.hpp"
#include "document/node.hpp"
#include "task/overrides.hpp"

// Fills in the variables of a task file that is a template.

namespace ml_task {

/// Replaces `${NAME}` and `${NAME:-default}` in every value, for the names in `overrides` only, and
/// returns the names that it replaced. Call it before conform().
///
/// In a command it quotes the value, so that the value stays one word of text. There are two
/// exceptions: a variable that is the whole `Entrypoint`, and a `--var` that is the whole `Args`.
/// It reports an error for a value that no quoting makes safe, and warns of an unused `--var`.
std::set<std::string> fill_variables(const Overrides& overrides, Node& document,
                                     Diagnostics& diagnostics);

}  // namespace ml_task
