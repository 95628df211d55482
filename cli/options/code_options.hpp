#pragma once

#include "cli/app/context.hpp"
#include "flows/code.hpp"

// What `submit` and `upload` share about code.

namespace ml_task::cli {

Options code_options();
SnapshotOptions read_snapshot_options(const Arguments& arguments, Context& context);

/// For a command that has no task file to show them in.
void show_warnings(const Snapshot& snapshot, const Terminal& terminal);

/// Uploads it unless it is there already, and says which.
void upload(const FrozenCode& code, const Arguments& arguments, Context& context);

/// What an upload would hold, for a dry run. With `lists_all`, every path; else the largest parts.
std::string describe_code(const FrozenCode& code, bool lists_all);
Json code_json(const FrozenCode& code);

}  // namespace ml_task::cli
