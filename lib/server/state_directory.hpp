#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "util/access_keys.hpp"
#include "util/environment.hpp"
#include "util/files.hpp"
#include "util/time.hpp"

// Names the files in which a server keeps its state, and finds or stops the server that uses them.

namespace ml_task::server {

/// The version of everything in a state directory.
inline constexpr std::int64_t state_version = 1;
/// Throws Error for a version that only a later program can read.
void require_readable_state(std::int64_t version, const Path& file);

inline constexpr const char* server_region = "cn-beijing";
inline constexpr const char* server_code_bucket = "ml-task-code";
inline constexpr const char* server_log_topic = "ml_task-history-logs";
/// The server starts a retry within this long of its time, even on a busy machine.
inline constexpr std::chrono::seconds server_retry_lag{5};

/// How to reach a server. The keys and the port are kept for its next start.
struct ServerInfo {
  std::int64_t pid = 0;
  int port = 0;
  AccessKeys keys;
  std::string version;
  std::string build;
  bool executes = false;

  [[nodiscard]] std::string endpoint() const;
  /// Returns the variables that point a client at this server, and set the client's waits.
  [[nodiscard]] Variables variables(Duration log_lag) const;
};

/// Holds all of one server's state. Only its user can read it, so nobody else has the keys.
class StateDirectory {
 public:
  explicit StateDirectory(const Path& path) : path_(std::filesystem::absolute(path)) {}
  /// Returns this host's folder below `parent`. Several hosts may share one home.
  static StateDirectory of_this_host(const Path& parent);

  [[nodiscard]] const Path& path() const { return path_; }
  [[nodiscard]] Path database_file() const { return path_ / "state.db"; }
  [[nodiscard]] Path log_file() const { return path_ / "server.log"; }
  [[nodiscard]] Path job_folder(const std::string& id) const { return path_ / "jobs" / id; }
  /// `id` is that of a retry chain's first job. The folder stays when the job is deleted.
  [[nodiscard]] Path output_folder(const std::string& id) const { return path_ / "output" / id; }
  /// Holds an ended instance's CPU seconds, a space, and the peak KiB of its largest process.
  [[nodiscard]] Path usage_file(const std::string& id, const std::string& instance) const {
    return job_folder(id) / (instance + ".usage");
  }
  [[nodiscard]] Path storage_folder() const { return path_ / "storage"; }
  [[nodiscard]] Path uploads_folder() const { return path_ / "uploads"; }

  /// Held by the one server that may use the directory.
  [[nodiscard]] Path owner_lock() const { return path_ / "owner.lock"; }
  /// Held by that server once it has written its info and is listening.
  [[nodiscard]] Path ready_lock() const { return path_ / "ready.lock"; }
  /// Shared by the clients of an on-demand server, which does not exit while there are any.
  [[nodiscard]] Path clients_lock() const { return path_ / "clients.lock"; }

  /// Returns what the last server wrote, whether or not it still runs.
  [[nodiscard]] std::optional<ServerInfo> read_info() const;
  void write_info(const ServerInfo& info) const;
  [[nodiscard]] std::optional<ServerInfo> running_server() const;
  /// Stops the server, but not its tasks, and waits for it. Returns false if none was running.
  [[nodiscard]] bool stop_server() const;

 private:
  Path path_;
};

}  // namespace ml_task::server
