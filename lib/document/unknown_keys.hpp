#pragma once

#include <string>

#include "document/key.hpp"
#include "document/node.hpp"

// Works out what the user meant by a key that the table does not have. In each function, `table` is
// the key of the mapping that holds the unknown one.

namespace ml_task {

/// Returns the key as a message may show it. `{Value:secret}` is all one key, because the colon has
/// no space after it, so the text after a colon is left out.
std::string key_for_message(const std::string& unknown);

std::string unknown_key_help(const std::string& unknown, const Key& table);

/// Returns the key that `unknown` was certainly meant to be, or null. It must be a typo, or another
/// name for a required key, and `mapping` must not have the right key already.
const Key* find_intended_key(const std::string& unknown, const Node& mapping, const Key& table);

}  // namespace ml_task
