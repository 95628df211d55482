#pragma once

#include <sys/types.h>

#include <optional>

#include "server/state_directory.hpp"
#include "util/error.hpp"
#include "util/file_lock.hpp"
#include "util/text.hpp"

namespace ml_task::server {

/// A client's handle on the local server, which starts when it is needed and exits when it is idle.
class OnDemandServer {
 public:
  /// `arguments` are the command line that makes this program serve `directory` on demand.
  OnDemandServer(StateDirectory directory, Strings arguments, Variables environment)
      : directory_(std::move(directory)),
        arguments_(std::move(arguments)),
        environment_(std::move(environment)) {}

  /// Starts the server unless it is running, and keeps it running while this object exists. It
  /// replaces a server of another build, which does not affect its tasks. Throws Error on failure.
  ServerInfo connect();

 private:
  void replace(const ServerInfo& other_build);
  ServerInfo start();
  [[nodiscard]] pid_t launch() const;
  [[nodiscard]] Error not_started(const std::string& cause) const;

  StateDirectory directory_;
  Strings arguments_;
  Variables environment_;
  std::optional<FileLock> clients_lock_;
};

}  // namespace ml_task::server
