#pragma once

#include <doctest/doctest.h>
#include <sys/types.h>

#include <functional>
#include <ostream>
#include <string>

#include "tests/support/places.hpp"
#include "util/environment.hpp"
#include "util/json.hpp"

/// Checks that a text holds a part, and shows the text if not.
#define CHECK_HAS(text, part) CHECK_PRESENCE(text, part, true)
#define CHECK_LACKS(text, part) CHECK_PRESENCE(text, part, false)
#define CHECK_PRESENCE(text, part, is_present)                      \
  do {                                                              \
    const std::string whole_text(text);                             \
    const std::string sought(part);                                 \
    INFO(sought << " in: " << whole_text);                          \
    CHECK(::ml_task::contains(whole_text, sought) == (is_present)); \
  } while (false)
/// Checks a Result's exit status, and shows its messages if that is another.
#define CHECK_EXIT(result, expected)                 \
  do {                                               \
    const ::ml_task::test::Result& ended = (result); \
    INFO(ended.err);                                 \
    CHECK(ended.status == (expected));               \
  } while (false)

namespace ml_task::test {

struct Result {
  int status = 0;
  std::string out;
  std::string err;
  std::int64_t peak_memory = 0;  ///< in bytes

  [[nodiscard]] Json json() const;
  /// Requires a submit that succeeded.
  [[nodiscard]] std::string task_id() const;
};

/// A program in the background. It is killed if it still runs when this ends.
class Process {
 public:
  Process(pid_t pid, Path output) : pid_(pid), output_(std::move(output)) {}
  Process(Process&& other) noexcept
      : pid_(std::exchange(other.pid_, 0)), output_(std::move(other.output_)) {}
  ~Process();

  [[nodiscard]] pid_t pid() const { return pid_; }
  /// What it has printed so far.
  [[nodiscard]] std::string out() const;
  [[nodiscard]] std::string err() const;
  Result wait();
  Result kill_and_wait(int signal);

 private:
  pid_t pid_;
  Path output_;
};

/// Somebody at a shell, with a scratch home as the current folder and no keys. Every proxy
/// variable names a closed loopback port, so no request can leave the machine.
class User {
 public:
  User();
  User(const User&) = delete;
  User& operator=(const User&) = delete;
  /// Servers and tasks end when their state goes.
  ~User();

  [[nodiscard]] const Path& home() const { return home_; }
  /// Returns its path. Makes the folders on the way.
  std::string write(const std::string& name, std::string_view content);
  [[nodiscard]] std::string read(const std::string& name) const;

  /// Runs ml_task.
  Result run(const Strings& arguments, const std::string& input = "");
  Process start(Strings arguments, const std::string& input = "");
  /// Runs a bash script in which `ml_task` is ours; `arguments` become $1 and so on.
  Result shell(const std::string& script, const Strings& arguments = {});
  Process start_program(Strings arguments, const std::string& input = "");

  /// Submits the text as a task file.
  Result submit(const std::string& task, const Strings& options = {});
  /// One field of `get -o json`.
  Json field(const std::string& id, const std::string& name);
  void await_status(const std::string& id, const std::string& status);
  /// Every task's id, oldest first.
  Strings task_ids();

  Variables environment;

 private:
  Path root_;
  Path home_;
  int processes_ = 0;
};

/// Fails the test if the condition does not come to hold.
void eventually(const std::string& what, const std::function<bool()>& condition);

Strings operator+(Strings left, const Strings& right);

}  // namespace ml_task::test
