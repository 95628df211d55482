#pragma once

#include <memory>

#include "backend/backend.hpp"
#include "server/state_directory.hpp"

namespace ml_task::local {

/// Adds to `server`, a client of the built-in server, what being on the same machine allows.
std::unique_ptr<Backend> make_backend(std::unique_ptr<Backend> server,
                                      server::StateDirectory directory, Variables environment);

}  // namespace ml_task::local
