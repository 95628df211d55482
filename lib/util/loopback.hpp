#pragma once

#include "util/files.hpp"

// Opens TCP ports that only this machine can reach.

namespace ml_task {

inline constexpr const char* loopback_address = "127.0.0.1";

struct Listener {
  Descriptor socket;  ///< non-blocking
  int port = 0;
};

/// Port 0 picks any free port. Throws Error if the port is taken.
Listener listen_on_loopback(int port);

}  // namespace ml_task
