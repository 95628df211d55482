#pragma once

#include <string>

#include "cli/terminal/terminal.hpp"
#include "flows/submit/code.hpp"
#include "util/json_fwd.hpp"

// Shows what an upload of code holds.

namespace ml_task::cli {

/// Returns text such as "3 files, 12 KiB".
std::string size_text(const Snapshot& snapshot);

/// Describes an upload for a dry run. It lists every path, or else only the largest parts.
std::string describe_code(const CodeUpload& code, bool lists_all);
Json code_json(const CodeUpload& code);

/// Shows the snapshot's warnings, for a command that has no task file to show them in.
void show_warnings(const Snapshot& snapshot, const Terminal& terminal);

}  // namespace ml_task::cli
