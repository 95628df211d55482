#include "mock/on_demand.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/wait.h>

#include "util/error.hpp"
#include "util/interrupt.hpp"
#include "util/process.hpp"
#include "util/version.hpp"

namespace ml_task::mock {

ServerInfo OnDemandServer::connect() {
  make_directories(directory_.path());
  claim_.reset();
  if (const std::optional<ServerInfo> server = directory_.running_server();
      server && server->build != program_build()) {
    replace(*server);
  }
  claim_ = FileLock::acquire(directory_.clients_lock(), FileLock::Mode::Shared);
  const std::optional<ServerInfo> server = directory_.running_server();
  return server ? *server : start();
}

/// Other new clients may be doing the same, so the lock gets some time to come free.
void OnDemandServer::replace(const ServerInfo& other_build) {
  for (const Time give_up = now() + std::chrono::seconds(2); now() < give_up;
       pause_for(Duration(10))) {
    const std::optional<FileLock> sole_client = FileLock::try_acquire(directory_.clients_lock());
    const std::optional<ServerInfo> server = directory_.running_server();
    if (!server || server->build == program_build() || (sole_client && directory_.stop_server())) {
      return;
    }
  }
  throw Error(ErrorKind::Unavailable,
              fmt::format("the local server is another build of ml_task ({}), and is in use",
                          other_build.version),
              "let the commands that use it finish, or end them; its tasks are not affected");
}

ServerInfo OnDemandServer::start() {
  const Descriptor log = open_file(directory_.log_file(), O_WRONLY | O_CREAT | O_APPEND | O_TRUNC);
  Program program{.arguments = arguments_,
                  .environment = environment_,
                  .descriptors = {-1, log.get(), log.get()}};
  program.arguments.insert(program.arguments.begin(), own_executable);
  const pid_t child = start_process(program);
  bool has_failed = false;
  for (const Time give_up = now() + std::chrono::seconds(30); !has_failed && now() < give_up;
       pause_for(Duration(2))) {
    has_failed =
        waitpid(child, nullptr, WNOHANG) != 0;  // it also leaves if another has won the race
    if (const std::optional<ServerInfo> server = directory_.running_server()) {
      return *server;
    }
  }
  constexpr std::size_t most_shown = 2000;
  throw Error(ErrorKind::Unavailable,
              fmt::format("the local server did not start\n  {}",
                          trim(read_file(directory_.log_file(), most_shown).value_or(""))),
              fmt::format("its state is in {}", directory_.path().native()));
}

}  // namespace ml_task::mock
