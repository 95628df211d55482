#pragma once

#include <sys/types.h>

#include <optional>
#include <vector>

#include "util/environment.hpp"
#include "util/files.hpp"
#include "util/text.hpp"

// Starts, finds and waits for processes.

namespace ml_task {

/// A program to start. No shell is involved, and the child gets a session of its own, default
/// signal handling and no descriptors but those given here.
struct Program {
  Strings arguments;  ///< the first is the executable's path
  Variables environment;
  Path directory = "/";
  /// What becomes the child's descriptor 0, 1, 2 and so on; -1 or a missing one is /dev/null.
  std::vector<int> descriptors;
  bool keeps_terminal = false;  ///< it stays in our session, so it can ask for a password
};

/// Returns a command that runs the script with bash. Every login shell parses it the same way.
std::string bash_command(std::string_view script);

/// Returns the array that exec takes. It points into `strings`.
std::vector<char*> null_terminated(Strings& strings);

/// Throws Error if the program cannot be run.
pid_t start_process(const Program& program);
/// Waits for a child, and returns its status as a shell would.
int wait_for_exit(pid_t child);
/// Converts a status from waitpid to the exit code, or to 128 plus the signal's number.
int shell_status(int wait_status);

/// A path that starts this very program, even after its file has been replaced.
inline constexpr const char* own_executable = "/proc/self/exe";
/// Searches the absolute folders of the environment's PATH.
std::optional<Path> find_program(const std::string& name, const Variables& environment);

struct Pipe {
  Descriptor reader;
  Descriptor writer;
};
Pipe make_pipe();

/// Returns all processes below `ancestor`, including those that started their own sessions.
std::vector<pid_t> descendants_of(pid_t ancestor);
/// Returns whether the process has a handler for the signal.
bool handles_signal(pid_t process, int number);
/// Returns the user's processes that were started with the variable `NAME=value`.
std::vector<pid_t> processes_with_variable(const std::string& assignment);

}  // namespace ml_task
