#pragma once

#include <memory>
#include <optional>

#include "backend/backend.hpp"
#include "config/profile.hpp"
#include "mock/state_directory.hpp"

namespace ml_task::cli {

struct BackendOptions {
  std::optional<bool> ignore_access_type;  ///< in place of the profile's
  bool use_host_paths = false;
  std::optional<AccessKeys> keys;  ///< in place of the saved ones
};

/// The one place that knows which back ends there are. `environment` must outlive the result.
std::unique_ptr<Backend> make_backend(const Profile& profile, const Variables& environment,
                                      const BackendOptions& options);

/// Where the local profile's server keeps its state.
mock::StateDirectory local_state(const Variables& environment);

}  // namespace ml_task::cli
