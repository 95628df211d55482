#pragma once

#include <functional>
#include <mutex>
#include <thread>

#include "util/loopback.hpp"
#include "util/process.hpp"

namespace ml_task::remote {

/// Gives the program which, started here, runs a bash script on some machine.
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
  /// Why connections have failed since the last call.
  Strings take_failures();

 private:
  void accept_connections(const std::stop_token& stop);
  void carry(const Descriptor& connection, const std::stop_token& stop);

  Listener listener_;
  int remote_port_;
  Program relay_;
  std::mutex mutex_;
  Strings failures_;
  std::jthread acceptor_;
};

/// On that port if it is free, and on any other if not.
Listener listen_preferably_on(int port);

/// Never on that port, since the node may be this machine, where the task wants it. It prefers the
/// one 10,000 higher, so that a bookmark keeps working.
Listener listen_instead_of(int port);

}  // namespace ml_task::remote
