#include "util/process.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <bitset>
#include <cerrno>
#include <csignal>
#include <map>

#include "util/digest.hpp"
#include "util/error.hpp"

namespace ml_task {
namespace {

/// Copies the child's descriptors to high numbers, so that dup2 of one cannot overwrite another.
std::vector<Descriptor> stage_descriptors(std::vector<int> wanted) {
  wanted.resize(std::max<std::size_t>(wanted.size(), 3), -1);
  const Descriptor null = open_file("/dev/null", O_RDWR);
  std::vector<Descriptor> staged;
  staged.reserve(wanted.size());
  const auto min_number = static_cast<int>(wanted.size());
  for (const int descriptor : wanted) {
    const int source = descriptor < 0 ? null.get() : descriptor;
    staged.emplace_back(fcntl(source, F_DUPFD_CLOEXEC, min_number));
  }
  return staged;
}

/// Sets up the child's descriptors and its working folder.
void init_file_actions(posix_spawn_file_actions_t& actions, const std::vector<Descriptor>& staged,
                       const Path& directory) {
  posix_spawn_file_actions_init(&actions);
  int number = 0;
  for (const Descriptor& descriptor : staged) {
    posix_spawn_file_actions_adddup2(&actions, descriptor.get(), number);
    ++number;
  }
  posix_spawn_file_actions_addclosefrom_np(&actions, number);
  posix_spawn_file_actions_addchdir_np(&actions, directory.c_str());
}

/// Gives the child default signal handling, and a new session unless it keeps the terminal.
void init_attributes(posix_spawnattr_t& attributes, bool keeps_terminal) {
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  short flags = POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF;
  if (!keeps_terminal) {
    flags |= POSIX_SPAWN_SETSID;
  }
  posix_spawnattr_setflags(&attributes, flags);
}

/// Returns the content of /proc/PID/`name`, for every process that lets us read it.
std::map<pid_t, std::string> read_process_files(const char* name) {
  std::map<pid_t, std::string> files;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator("/proc", ignored)) {
    if (const auto pid = parse_integer(entry.path().filename().native())) {
      try {
        files[static_cast<pid_t>(*pid)] = read_file(entry.path() / name).value_or("");
      } catch (const Error&) {
        continue;  // somebody else's process, or one that has just ended
      }
    }
  }
  return files;
}

/// A `stat` file is "pid (name) state parent ...", where the name may hold any character.
Strings fields_after_name(const std::string& stat) {
  return split(trim(stat.substr(stat.rfind(')') + 1)), ' ');
}

}  // namespace

std::string bash_command(std::string_view script) {
  return fmt::format(R"sh(bash -c 'eval "$(echo {} | base64 -d)"')sh", to_base64(script));
}

std::vector<char*> null_terminated(Strings& strings) {
  std::vector<char*> pointers;
  for (std::string& text : strings) {
    pointers.push_back(text.data());
  }
  pointers.push_back(nullptr);
  return pointers;
}

pid_t start_process(const Program& program) {
  Strings arguments = program.arguments;
  Strings environment;
  for (const auto& [name, value] : program.environment) {
    environment.push_back(fmt::format("{}={}", name, value));
  }
  const std::string executable = arguments.at(0);
  if (executable == own_executable) {
    arguments[0] = program_invocation_short_name;  // what `ps` shows
  }

  const std::vector<Descriptor> staged = stage_descriptors(program.descriptors);
  posix_spawn_file_actions_t actions;
  init_file_actions(actions, staged, program.directory);
  posix_spawnattr_t attributes;
  init_attributes(attributes, program.keeps_terminal);

  pid_t child = 0;
  const int failure =
      posix_spawn(&child, executable.c_str(), &actions, &attributes,
                  null_terminated(arguments).data(), null_terminated(environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0) {
    errno = failure;
    throw errno_error("run " + executable);
  }
  return child;
}

int wait_for_exit(pid_t child) {
  int status = 0;
  while (waitpid(child, &status, 0) < 0) {
    if (errno != EINTR) {
      throw errno_error("wait for a child process");
    }
  }
  return shell_status(status);
}

int shell_status(int wait_status) {
  return WIFSIGNALED(wait_status) ? 128 + WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
}

std::optional<Path> find_program(const std::string& name, const Variables& environment) {
  const std::string search_path = find_variable(environment, "PATH").value_or("/usr/bin:/bin");
  for (const std::string& directory : split(search_path, ':')) {
    Path candidate = Path(directory) / name;
    if (candidate.is_absolute() && access(candidate.c_str(), X_OK) == 0) {
      return candidate;
    }
  }
  return std::nullopt;
}

Pipe make_pipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) {
    throw errno_error("create a pipe");
  }
  return {.reader = Descriptor(ends[0]), .writer = Descriptor(ends[1])};
}

std::vector<pid_t> descendants_of(pid_t ancestor) {
  std::multimap<std::int64_t, pid_t> children;
  for (const auto& [pid, stat] : read_process_files("stat")) {
    const Strings fields = fields_after_name(stat);
    if (fields.size() > 1) {
      children.emplace(parse_integer(fields[1]).value_or(0), pid);
    }
  }
  std::vector<pid_t> family{ancestor};
  for (std::size_t i = 0; i < family.size(); ++i) {
    while (const auto child = children.extract(family[i])) {
      family.push_back(child.mapped());
    }
  }
  family.erase(family.begin());
  return family;
}

bool handles_signal(pid_t process, int number) {
  constexpr std::size_t handled_field = 31;
  try {
    const Strings fields =
        fields_after_name(read_file(fmt::format("/proc/{}/stat", process)).value_or(""));
    if (fields.size() <= handled_field) {
      return false;
    }
    return std::bitset<64>(parse_integer(fields[handled_field]).value_or(0)).test(number - 1);
  } catch (const Error&) {
    return false;  // It has just ended.
  }
}

std::vector<pid_t> processes_with_variable(const std::string& assignment) {
  std::vector<pid_t> found;
  for (const auto& [pid, environment] : read_process_files("environ")) {
    if (contains('\0' + environment, '\0' + assignment + '\0')) {
      found.push_back(pid);
    }
  }
  return found;
}

}  // namespace ml_task
