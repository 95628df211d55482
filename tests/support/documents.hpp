#pragma once

#include <doctest/doctest.h>

#include <functional>
#include <ostream>
#include <string>

#include "document/emit.hpp"
#include "document/parse.hpp"
#include "util/error.hpp"
#include "util/json.hpp"

// Short forms of documents, diagnostics and errors, for the tables of unit tests.

namespace ml_task::test {

/// Requires the text to be YAML.
inline Node yaml_tree(const std::string& text) {
  Diagnostics diagnostics;
  const std::optional<Node> document = parse_yaml(make_source("file", text), diagnostics);
  REQUIRE(document.has_value());
  return *document;
}

/// Returns compact JSON, with the keys in the tree's order.
inline std::string tree_as_json(const Node& node) {
  return to_compact_json(to_json(node));
}

/// Returns "error CODE <TEXT OF THE SPAN>" for each diagnostic, joined by "; ".
inline std::string diagnostics_in_brief(const Diagnostics& diagnostics) {
  Strings parts;
  for (const Diagnostic& diagnostic : diagnostics.sorted()) {
    parts.push_back(std::string(severity_name(diagnostic.severity)) + ' ' + diagnostic.code + " <" +
                    std::string(diagnostic.span.text()) + '>');
  }
  return join(parts, "; ");
}

/// Returns "MESSAGE; HINT" of the Error that the action throws, and checks the Error's kind.
inline std::string error_of_kind(ErrorKind kind, const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    CHECK(error.kind() == kind);
    return std::string(error.what()) + "; " + error.hint();
  }
  return "nothing was thrown";
}

/// Returns a valid task file in which each of `entries` replaces the one with the same key, or is
/// added at the end.
inline std::string task_file_with(const Strings& entries = {}) {
  Strings lines{"TaskName: job", "Entrypoint: python train.py", "ImageUrl: python:3.10",
                "TaskRoleSpecs: [{RoleName: worker, RoleReplicas: 1, Flavor: ml.g1.large}]"};
  for (const std::string& entry : entries) {
    const std::string key = entry.substr(0, entry.find(':') + 1);
    std::erase_if(lines, [&](const std::string& line) { return line.starts_with(key); });
    lines.push_back(entry);
  }
  return join(lines, "\n") + '\n';
}

}  // namespace ml_task::test
