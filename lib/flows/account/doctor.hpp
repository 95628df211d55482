#pragma once

#include <optional>
#include <string>
#include <vector>

#include "backend/account.hpp"
#include "util/error.hpp"

// `doctor`: checks the set-up, and judges the result as a whole.

namespace ml_task {

struct SetupReport {
  std::vector<Checkup> checkups;
  /// The first failed check decides this. It is Unavailable for the endpoint, and Configuration for
  /// any other. It is absent if none failed.
  std::optional<ErrorKind> failure;
};

SetupReport examine_setup(Account& account, const std::string& default_queue);

}  // namespace ml_task
