#include "server/on_demand.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/wait.h>

#include "util/backoff.hpp"
#include "util/interrupt.hpp"
#include "util/process.hpp"
#include "util/version.hpp"

namespace ml_task::server {
namespace {

constexpr Duration longest_start = std::chrono::seconds(30);
constexpr int first_signal_status = 129;

/// As a shell would give it. It is 0 if the system has kept none, as when SIGCHLD is ignored.
std::optional<int> status_if_ended(pid_t child) {
  int status = 0;
  return waitpid(child, &status, WNOHANG) == 0 ? std::nullopt : std::optional(shell_status(status));
}

}  // namespace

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

/// A server may be killed before it is seen, or leave for a rival that is. That says nothing of the
/// next one's chances, so only a server that reports a failure ends the attempts at once.
ServerInfo OnDemandServer::start() {
  constexpr int max_retries = 6;
  const Time give_up = now() + longest_start;
  for (Backoff backoff;; backoff.wait()) {
    const pid_t child = launch();
    std::optional<int> status;
    for (; !status; pause_for(Duration(2))) {
      status = status_if_ended(child);
      if (const std::optional<ServerInfo> server = directory_.running_server()) {
        return *server;
      }
      if (now() > give_up) {
        throw not_started(fmt::format("it is not ready after {}", format_duration(longest_start)));
      }
    }
    const bool has_reported = *status > 0 && *status < first_signal_status;
    if (has_reported || backoff.retries() == max_retries) {
      throw not_started(fmt::format("it ended with status {}", *status));
    }
  }
}

pid_t OnDemandServer::launch() const {
  const Descriptor log = open_file(directory_.log_file(), O_WRONLY | O_CREAT | O_APPEND | O_TRUNC);
  Program program{.arguments = arguments_,
                  .environment = environment_,
                  .descriptors = {-1, log.get(), log.get()}};
  program.arguments.insert(program.arguments.begin(), own_executable);
  return start_process(program);
}

Error OnDemandServer::not_started(const std::string& cause) const {
  constexpr std::size_t max_shown = 2000;
  const std::string log(trim(read_file(directory_.log_file(), max_shown).value_or("")));
  return {ErrorKind::Unavailable,
          fmt::format("the local server did not start: {}{}", cause,
                      log.empty() ? "" : replace_all('\n' + log, "\n", "\n  ")),
          fmt::format("its state is in {}", directory_.path().native())};
}

}  // namespace ml_task::server
