#pragma once

#include <cstdint>
#include <string>

namespace ml_task {

/// Both draw from the kernel, and are fit for keys.
std::int64_t random_below(std::int64_t bound);
/// Lower-case letters and digits.
std::string random_word(std::size_t length);

}  // namespace ml_task
