#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "document/diagnostic.hpp"

namespace ml_task {

/// A diagnostic about a task that does not yet know its place in a file: see TaskFile::locate.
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

/// The key of a list's item, or of one of the item's members.
inline std::string item_key(const char* list, std::size_t index, const std::string& member = {}) {
  return std::string(list) + '[' + std::to_string(index) + ']' +
         (member.empty() ? "" : '.' + member);
}

}  // namespace ml_task
