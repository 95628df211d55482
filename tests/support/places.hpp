#pragma once

#include <optional>
#include <string>

#include "util/files.hpp"

namespace ml_task::test {

/// Under a sanitizer or a coverage counter the program is slow, and its use of memory is not its
/// own.
#ifdef ML_TASK_INSTRUMENTED
inline constexpr bool is_instrumented = true;
#else
inline constexpr bool is_instrumented = false;
#endif

Path binary_path();
Path source_path(const std::string& relative);

/// Marks the running test as skipped; in CI, as failed. The test should then return.
void skip(const std::string& missing);
/// A file of the `shared` folder beside the checkout, which holds data that is not ours to
/// publish. Without it, the test is skipped.
std::optional<Path> shared_file_or_skip(const std::string& relative);
/// Whether npm's packages are installed. Without them, the test is skipped.
bool has_vendor_clients_or_skip();

/// The size itself, or a fifth of it under ASan, which is far slower.
int affordable(int size);
/// `long_run` with ML_TASK_LONG_TESTS=1, and otherwise what is affordable of `usual`.
int rounds(int usual, int long_run);

/// Whether the program is on the PATH. Without it, the test is skipped.
bool has_program_or_skip(const std::string& name);

}  // namespace ml_task::test
