#pragma once

#include <sys/types.h>

#include <optional>

#include "server/state_directory.hpp"
#include "util/error.hpp"
#include "util/file_lock.hpp"
#include "util/text.hpp"

namespace ml_task::server {

/// A client's claim on a server that runs only while it is wanted.
class OnDemandServer {
 public:
  /// `arguments` make this program serve `directory` on demand.
  OnDemandServer(StateDirectory directory, Strings arguments, Variables environment)
      : directory_(std::move(directory)),
        arguments_(std::move(arguments)),
        environment_(std::move(environment)) {}

  /// Starts the server unless it runs, and keeps it from leaving while this object lives. One of
  /// another build is replaced, which its tasks do not notice. Throws Error on failure.
  ServerInfo connect();

 private:
  void replace(const ServerInfo& other_build);
  ServerInfo start();
  [[nodiscard]] pid_t launch() const;
  [[nodiscard]] Error not_started(const std::string& cause) const;

  StateDirectory directory_;
  Strings arguments_;
  Variables environment_;
  std::optional<FileLock> claim_;
};

}  // namespace ml_task::server
