#pragma once

#include <memory>

#include "backend/backend.hpp"
#include "server/state_directory.hpp"

// The back end of `--profile local`, which runs tasks on this machine through the built-in server.

namespace ml_task::local {

/// `server` is a client of the built-in server. Returns it with Access and Usage added, which work
/// by reading that server's files in `directory`.
std::unique_ptr<Backend> make_backend(std::unique_ptr<Backend> server,
                                      server::StateDirectory directory, Variables environment);

}  // namespace ml_task::local
