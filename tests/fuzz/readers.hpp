#pragma once

#include <map>
#include <string>

namespace ml_task::test {

/// Gives any bytes to one of our readers. It may refuse them in its own way; anything else that it
/// throws, and any broken promise, comes out as an exception.
using Reader = void (*)(const std::string& bytes);

/// By the name of their folder under tests/fuzz/inputs.
const std::map<std::string, Reader>& fuzzed_readers();

}  // namespace ml_task::test
