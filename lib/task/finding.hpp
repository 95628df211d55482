#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "document/diagnostic.hpp"

namespace ml_task {

/// A problem with a task. It names a key; TaskFile::locate() finds that key's place in the file.
struct Finding {
  Severity severity = Severity::Error;
  std::string code;
  std::string key;  ///< such as `TaskRoleSpecs[0].Flavor`; empty for the task as a whole
  std::string message;
  std::string help;
};
using Findings = std::vector<Finding>;

inline bool has_errors(const Findings& findings) {
  return std::ranges::count(findings, Severity::Error, &Finding::severity) > 0;
}

inline void append(Findings& findings, const Findings& more) {
  findings.insert(findings.end(), more.begin(), more.end());
}

/// Returns a key such as `Envs[2]` or, with a member, `Envs[2].Name`.
inline std::string item_key(const char* list, std::size_t index, const std::string& member = {}) {
  return std::string(list) + '[' + std::to_string(index) + ']' +
         (member.empty() ? "" : '.' + member);
}

}  // namespace ml_task
