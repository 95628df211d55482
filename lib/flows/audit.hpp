#pragma once

#include <string>
#include <vector>

#include "backend/backend.hpp"
#include "flows/events.hpp"
#include "flows/send_once.hpp"

// What an account's move to flexible resources does to a queue, its tasks and its task files.

namespace ml_task {

enum class Caveat : std::uint8_t { Shrinks, NoMatch, OverQuota, Stuck, NeverFits };

struct AuditFinding {
  Caveat caveat;
  std::string subject;  ///< a file, a task's id, or the queue's name
  std::string detail;
};

std::vector<AuditFinding> audit_task(const std::string& subject, const Task& task,
                                     const QueueFacts& queue);
/// The queue itself, and the tasks that wait in it.
std::vector<AuditFinding> audit_queue(const QueueFacts& queue, const std::vector<Job>& waiting);

/// Creates a flexible copy of a waiting task, once however often it is called, and only then stops
/// the original. Returns the copy's id. Throws Error, having stopped nothing, if the copy would not
/// be the same task in all but size.
std::string replace_with_flexible(const std::string& id, SendOptions options, Backend& backend,
                                  Events& events);

}  // namespace ml_task
