#pragma once

#include <optional>
#include <string>

#include "server/scheduler/job_record.hpp"
#include "util/process.hpp"

// Defines the files that the server and an instance's supervisor share.

namespace ml_task::server {

/// What a supervisor is to run.
struct Assignment {
  Program program;
  Duration deadline{};  ///< zero for no deadline
  Strings notices;      ///< the first lines of the log
  Path usage_file;
};

/// The files through which the server and one instance's supervisor talk. Neither needs the other
/// to be alive. They are part of the state directory's format.
class InstanceFolder {
 public:
  explicit InstanceFolder(Path path) : path_(std::move(path)) {}

  [[nodiscard]] const Path& path() const { return path_; }
  /// Held for as long as the supervisor lives.
  [[nodiscard]] Path lock_file() const { return path_ / "lock"; }
  /// Made just before the command starts, so that it never starts twice.
  [[nodiscard]] Path started_file() const { return path_ / "started"; }
  /// Made by the server, to ask for a stop.
  [[nodiscard]] Path stop_file() const { return path_ / "stop"; }
  /// Made before that one if the task was cancelled, so that its programs get time to save.
  [[nodiscard]] Path may_save_file() const { return path_ / "may_save"; }
  /// log_file.hpp describes its format.
  [[nodiscard]] Path log_file() const { return path_ / "log"; }

  void write_assignment(const Assignment& assignment) const;
  [[nodiscard]] Assignment read_assignment() const;
  /// A deadline that the server writes later takes the place of the assignment's.
  void write_deadline(Duration deadline) const;
  [[nodiscard]] std::optional<Duration> read_deadline() const;
  /// Written last, when the log is complete and no process is left.
  void write_exit(const Exit& exit) const;
  [[nodiscard]] std::optional<Exit> read_exit() const;

 private:
  Path path_;
};

}  // namespace ml_task::server
