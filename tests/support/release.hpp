#pragma once

// Puts what release 90c89d2 stored into a test's home, as if it had been stored there an hour ago.

#include "tests/support/user.hpp"

namespace ml_task::test {

/// A file or folder of tests/data/releases/90c89d2.
Path released(const std::string& name);

/// Copies the project that the release worked on into the home, with the modes that it had.
void copy_released_project(User& user);
/// Copies a folder of the release's into the home, or unpacks an archive there.
void copy_released(User& user, const std::string& name, const std::string& folder);

/// Moves the times in a server's state directory forward, so that no key or log has expired.
void renew_server_state(const Path& folder);

/// The release named journals and submit records after a "scope", which holds a port or a path
/// that a test cannot have again. This gives them the names that the release would have given them
/// in the test's scope, and moves their times forward. Its rules for names must never change.
class ReleasedRecords {
 public:
  ReleasedRecords(const User& user, std::string old_scope, std::string new_scope);

  void move_journals() const;
  void move_record_of_key(const std::string& task_name, const std::string& key) const;
  void move_record_without_key(const std::string& task_name, const std::string& task_hash) const;

 private:
  Path state_;
  std::string old_scope_;
  std::string new_scope_;
};

}  // namespace ml_task::test
