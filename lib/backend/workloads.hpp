#pragma once

#include <optional>
#include <string>
#include <vector>

#include "resources/queue_facts.hpp"
#include "task/workload_file.hpp"

// The part of a back end that manages dev boxes and online services.

namespace ml_task {

struct WorkloadRequest {
  WorkloadKind kind = WorkloadKind::DevBox;
  Task task;
  WorkloadExtras extras;
  QueueFacts queue;
};

struct Workload {
  std::string id;
  std::string name;
  std::string status;  ///< the back end's own word
  std::string message;
  std::optional<Time> created;
  std::vector<Role> roles;  ///< empty where the back end does not tell
  Strings addresses;
  std::string ssh_host;  ///< empty if it cannot be reached
  std::string ssh_port;
};

/// Calls throw Error on failure.
class Workloads {
 public:
  virtual ~Workloads() = default;

  /// Returns what create() would send, for showing.
  [[nodiscard]] virtual std::string preview(const WorkloadRequest& request) const = 0;
  /// Returns the id. The request is never sent twice, so the Error may be of the kind
  /// OutcomeUnknown.
  virtual std::string create(const WorkloadRequest& request) = 0;

  virtual std::vector<Workload> list(WorkloadKind kind) = 0;
  virtual Workload get(WorkloadKind kind, const std::string& id) = 0;
  virtual void start(WorkloadKind kind, const std::string& id) = 0;
  virtual void stop(WorkloadKind kind, const std::string& id) = 0;
  virtual void remove(WorkloadKind kind, const std::string& id) = 0;
};

}  // namespace ml_task
