#pragma once

#include "tests/support/mock_server.hpp"

// A user with code to upload, for the tests of what an upload holds.

namespace ml_task::test {

struct Uploader : User {
  explicit Uploader(const std::string& scenario = quick_tasks) : server(*this, scenario) {
    write(".gitconfig",
          "[user]\nname = t\nemail = t@example.com\n[protocol \"file\"]\nallow = always\n");
    write("project/train.py", "print(1)\n");
    write("task.yaml", task_running("true", "UserCodePath: project/"));
  }

  /// The files that `upload` would send.
  std::string files(const std::string& code_path = "project/") {
    return files_in(run({"upload", code_path, "--dry-run", "-o", "json"}).json());
  }
  /// The files that a command which submits would send.
  std::string files_of(const Strings& command) {
    return files_in(run(command + Strings{"--dry-run", "-o", "json"}).json()["Code"]);
  }
  /// The files in the code of a task that exists.
  std::string files_of_task(const std::string& id) {
    const Result listing = shell(
        "ml_task export $1 --code >&2 && find $1_code -type f -printf '%P\\n' | LC_ALL=C sort",
        {id});
    CHECK_EXIT(listing, 0);
    return replace_all(trim(listing.out), "\n", " ");
  }

  MockServer server;

 private:
  static std::string files_in(const Json& code) {
    Strings paths = code["Paths"];
    std::erase_if(paths, [](const std::string& path) { return path.ends_with('/'); });
    return join(paths, " ");
  }
};

}  // namespace ml_task::test
