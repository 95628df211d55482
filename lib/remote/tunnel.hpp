#pragma once

#include <functional>
#include <mutex>
#include <thread>

#include "util/loopback.hpp"
#include "util/process.hpp"

// Carries TCP connections to a port of another machine, through programs such as ssh and srun.

namespace ml_task::remote {

/// Returns the program which, started here, runs a bash script on some machine.
using Reach = std::function<Program(const std::string& script)>;

/// Carries connections from this machine's loopback to another's, for as long as it lives. Each
/// goes through a relay of its own, on a thread of its own. A client that closes its sending half
/// still gets the reply.
class Tunnel {
 public:
  Tunnel(Listener listener, int remote_port, const Reach& reach);
  Tunnel(const Tunnel&) = delete;
  Tunnel& operator=(const Tunnel&) = delete;
  ~Tunnel() = default;

  [[nodiscard]] int local_port() const { return listener_.port; }
  /// Returns why connections have failed since the last call.
  Strings take_failures();

 private:
  void accept_connections(const std::stop_token& stop);
  /// Carries one connection to its end, and notes a failure for take_failures().
  void serve(const Descriptor& connection, const std::stop_token& stop);
  void relay_bytes(const Descriptor& connection, const std::stop_token& stop);

  Listener listener_;
  int remote_port_;
  Program relay_;
  std::mutex mutex_;
  Strings failures_;
  std::jthread acceptor_;
};

/// Listens on that port if it is free, and on any other if not.
Listener listen_preferably_on(int port);

/// Listens on any port but that one, since the node may be this machine, where the task needs it.
/// It prefers the port 10,000 higher, so that a bookmark keeps working.
Listener listen_instead_of(int port);

}  // namespace ml_task::remote
