#pragma once

#include <cstdint>
#include <string>

// Gets random values from the kernel. They are good enough for secret keys.

namespace ml_task {

/// Returns a number from 0 to `bound - 1`.
std::int64_t random_below(std::int64_t bound);
/// Returns lower-case letters and digits.
std::string random_word(std::size_t length);

}  // namespace ml_task
