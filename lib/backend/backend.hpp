#pragma once

#include "backend/access.hpp"
#include "backend/account.hpp"
#include "backend/capacity.hpp"
#include "backend/code_store.hpp"
#include "backend/jobs.hpp"
#include "backend/logs.hpp"
#include "backend/workloads.hpp"

namespace ml_task {

/// Somewhere that tasks run. Making one costs nothing: it connects when first asked something.
class Backend {
 public:
  virtual ~Backend() = default;

  virtual Jobs& jobs() = 0;
  virtual Logs& logs() = 0;
  virtual Capacity& capacity() = 0;
  virtual CodeStore& code() = 0;
  virtual Account& account() = 0;
  virtual Workloads& workloads() = 0;
  /// Both are null where the back end has no way to it.
  virtual Access* access() { return nullptr; }
  virtual Usage* usage() { return nullptr; }
};

}  // namespace ml_task
