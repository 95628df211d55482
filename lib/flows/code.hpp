#pragma once

#include <string>

#include "backend/code_store.hpp"
#include "code/snapshot.hpp"
#include "task/finding.hpp"
#include "task/task.hpp"

namespace ml_task {

/// Code on this machine that has been read, and has a place in the store whether or not it is
/// there.
struct FrozenCode {
  Snapshot snapshot;
  std::string hash;
  std::string location;
};

/// Changes nothing, and needs no network.
FrozenCode freeze_code(const std::string& code_path, const SnapshotOptions& options,
                       const CodeStore& store);

Findings warnings_of(const Snapshot& snapshot);

/// The task's mount paths that lie within its code, as SnapshotOptions::mounts takes them.
Strings mounts_in_code(const Task& task);

/// Refuses a task whose code would be unpacked onto one of its storages, over the files there.
/// `snapshot` is null if the code is stored already.
Findings check_code_folder(const Task& task, const Snapshot* snapshot);

/// Returns whether it uploaded anything, which it does only if the store lacks the code or with
/// `always`.
bool upload_code(const FrozenCode& code, bool always, CodeStore& store,
                 const std::function<void(std::uint64_t)>& on_progress);

/// Makes `folder`, whole or not at all. Throws Error if it exists.
void download_code(const std::string& location, const Path& folder, CodeStore& store);

}  // namespace ml_task
