#pragma once

#include <optional>
#include <string>

#include "flows/submit/code.hpp"

// Version 1 of the rules that choose an upload's files could give another archive for the same
// folder, and so another hash for the same task. Keys and sweeps must still find such tasks.

namespace ml_task {

struct LegacyCode {
  std::string location;    ///< where that archive belongs, whether or not it is there
  std::string difference;  ///< from the archive of today, such as "holds `.env`"
};

/// Returns the folder as version 1 would upload it now. Returns nothing if that is the same as
/// `code`, or if it could not be uploaded. It reads every file, so call it only when a hash has not
/// matched.
std::optional<LegacyCode> legacy_code(const std::string& code_path, SnapshotOptions options,
                                      const CodeUpload& code, const CodeStore& store);

}  // namespace ml_task
