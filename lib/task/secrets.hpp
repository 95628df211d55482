#pragma once

#include <set>

#include "document/diagnostic.hpp"
#include "document/node.hpp"
#include "task/finding.hpp"
#include "task/task.hpp"

// A task's secrets are its private variables and its registry token.

namespace ml_task {

/// Replaces each secret by the placeholder `<secret:NAME>`. Whatever is shown or exported goes
/// through this.
Task without_secrets(Task task);

/// The values of the task's secrets.
Strings secrets_of(const Task& task);
/// Puts `***` wherever somebody else's text quotes a secret. It also finds one that is quoted only
/// in part, or with some of its characters escaped.
std::string mask_secrets(std::string_view text, const std::set<std::string>& secrets);

/// Puts a value in place of the placeholders for its name. Without any, it sets a private variable.
void supply_secret(Task& task, const EnvVar& secret);

/// Replaces the variable of that name, or adds it. A private variable stays private.
void set_variable(Task& task, const EnvVar& variable);

/// One finding for each placeholder that is left.
Findings find_placeholders(const Task& task, Severity severity);

/// Keeps variables' values and credentials out of excerpts, whether marked private or not, since
/// a file with mistakes cannot be trusted to mark them.
void conceal_secrets(const Node& document, Diagnostics& diagnostics);
/// The same for a source that did not parse.
void conceal_secrets(const SourcePtr& source, Diagnostics& diagnostics);

}  // namespace ml_task
