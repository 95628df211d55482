#include "flows/submit/legacy_code.hpp"

#include <set>

#include "code/archive.hpp"
#include "util/error.hpp"

namespace ml_task {
namespace {

/// Returns the paths that only `one` has, quoted. A folder that only it has is named without its
/// contents.
Strings paths_only_in(const Snapshot& one, const Snapshot& other) {
  std::set<std::string_view> shared;
  for (const CodeEntry& entry : other.entries) {
    shared.insert(entry.path);
  }
  Strings paths;
  for (const CodeEntry& entry : one.entries) {
    const std::size_t slash = entry.path.rfind('/');
    const bool has_shared_parent =
        slash == std::string::npos || shared.contains(entry.path.substr(0, slash));
    if (!shared.contains(entry.path) && has_shared_parent) {
      paths.push_back('`' + entry.path + '`');
    }
  }
  return paths;
}

}  // namespace

std::optional<LegacyCode> legacy_code(const std::string& code_path, SnapshotOptions options,
                                      const CodeUpload& code, const CodeStore& store) {
  options.selection = Selection::Version1;
  try {
    const Snapshot legacy = take_snapshot(code_path, options);
    Strings differences;
    if (const Strings extra = paths_only_in(legacy, code.snapshot); !extra.empty()) {
      differences.push_back("holds " + join_first_few(extra));
    }
    if (const Strings missing = paths_only_in(code.snapshot, legacy); !missing.empty()) {
      differences.push_back("lacks " + join_first_few(missing));
    }
    if (differences.empty()) {
      return std::nullopt;
    }
    return LegacyCode{store.locate(archive_hash(legacy)), join(differences, ", and ")};
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace ml_task
