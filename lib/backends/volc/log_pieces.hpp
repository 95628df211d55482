#pragma once

#include <memory>
#include <optional>
#include <string>

#include "backend/logs.hpp"

// The copy of a log that a task keeps in a bucket, for accounts that cannot read the history logs.
// lib/data/runner/copy_log.sh writes it. This is a stored format:
//
//   ml_task/logs/v1/
//     ready                 an object by which a task sees that its mount is there
//     JOB/INSTANCE/N        piece N, from 0: the line "UNIX_SECONDS SIZE", and that many bytes of
//                           output. The line of a try's last piece ends with " end".
//     JOB/INSTANCE/bundleN  the pieces from 100 * N to 100 * N + 99 together, unless they are large
//
// The names follow from each other, because an ordinary account may not list objects.

namespace ml_task::volc {

class Api;

/// If the task has a `log_bucket`, adds the mount and the variable that its runner needs.
Task with_log_mount(Task task);
/// Undoes with_log_mount().
Task without_log_mount(Task task);

/// Stores the object `ready`. Returns the refusal, if there is one, and throws Error for an outage.
std::optional<Error> prepare_log_folder(Api& api, const std::string& bucket);

/// The query's search is plain text here, and each line has the time of its piece.
std::unique_ptr<LogCursor> open_log_copy(Api& api, std::string bucket, const Job& job,
                                         LogQuery query);

}  // namespace ml_task::volc
