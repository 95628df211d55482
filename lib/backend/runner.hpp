#pragma once

#include <optional>
#include <string>
#include <vector>

#include "backend/job.hpp"

// The runner is a bash program that runs around a task's command, on every back end. It carries out
// `Guard`, and gives a stopped program its time to save. Its text is in lib/data/runner.

namespace ml_task {

/// The exit codes of an instance whose try the guard has ended.
inline constexpr int stalled_code = 121;
inline constexpr int matched_code = 122;

/// The line in which the guard says what it saw starts with this.
inline constexpr std::string_view guard_line_prefix = "ml_task: guard: ";

/// Returns bash that sets the task's settings and defines the runner's functions. `other_signal` is
/// what a program is warned with if `Guard` sends no signal; it may be empty.
std::string runner_functions(const Task& task, const std::string& other_signal);

/// Returns how long before its time limit the program is told to save, or zero if it is not.
Seconds time_to_save(const Task& task);

}  // namespace ml_task
