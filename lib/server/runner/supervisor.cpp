#include "server/runner/supervisor.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>

#include "server/runner/instance_folder.hpp"
#include "server/runner/log_file.hpp"
#include "util/clock.hpp"
#include "util/error.hpp"
#include "util/interrupt.hpp"

namespace ml_task::server {
namespace {

constexpr Duration check_interval{50};
/// Processes that the command leaves running get this long before SIGTERM, so a `tee` can finish.
constexpr Duration linger{300};
/// The time between SIGTERM and SIGKILL.
constexpr Duration grace{3000};
/// That time for a task that was cancelled or reached its deadline, while a program may be saving.
constexpr Duration time_to_save{30'000};
constexpr int cannot_run = 127;

Descriptor watch_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int number : {SIGCHLD, SIGTERM, SIGINT, SIGHUP}) {
    sigaddset(&signals, number);
  }
  sigprocmask(SIG_BLOCK, &signals, nullptr);
  return Descriptor(signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK));
}

class Supervisor {
 public:
  explicit Supervisor(const Path& folder)
      : folder_(folder), assignment_(folder_.read_assignment()), log_(folder_.log_file()) {}

  void run() {
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    open_file(folder_.started_file(), O_WRONLY | O_CREAT | O_EXCL);
    start();
    while (reap_children()) {
      enforce_end();
      wait_for_event();
    }
    while (read_output()) {
    }
    log_.close();
    exit_.time = now();
    while (!try_to_report() && is_wanted()) {
      pause_for(check_interval);
    }
  }

 private:
  void start() {
    for (const std::string& notice : assignment_.notices) {
      log_.add(fmt::format("ml_task: {}\n", notice));
    }
    Pipe pipe = make_pipe();
    output_ = std::move(pipe.reader);
    fcntl(output_.get(), F_SETFL, O_NONBLOCK);
    assignment_.program.descriptors = {-1, pipe.writer.get(), pipe.writer.get()};
    try {
      command_ = start_process(assignment_.program);
    } catch (const Error& error) {
      log_.add(fmt::format("ml_task: {}\n", error.what()));
      exit_.code = cannot_run;
    }
  }

  /// Returns whether any child is still running.
  bool reap_children() {
    int status = 0;
    pid_t child = 0;
    while ((child = waitpid(-1, &status, WNOHANG)) > 0) {
      if (child == command_) {
        exit_.code = shell_status(status);
        end_at(steady_now() + linger, Cause::None);
      }
    }
    return child == 0;
  }

  /// Schedules SIGTERM for `time`. Only the first call counts.
  void end_at(Instant time, Cause cause) {
    if (!end_) {
      end_ = time;
      exit_.cause = cause;
    }
  }

  /// A task whose state directory has been deleted could never be found or stopped again.
  [[nodiscard]] bool is_wanted() const { return path_exists(folder_.started_file()); }

  void enforce_end() {
    const Instant time = steady_now();
    if (time < next_check_) {
      return;
    }
    next_check_ = time + check_interval;
    const Duration deadline = folder_.read_deadline().value_or(assignment_.deadline);
    if (path_exists(folder_.stop_file()) || !is_wanted()) {
      end_at(time, Cause::Stopped);
    } else if (deadline > Duration() && time >= started_ + deadline) {
      end_at(time, Cause::Deadline);
    }
    if (!end_ || time < *end_) {
      return;
    }
    if (!has_sent_sigterm_) {
      has_sent_sigterm_ = true;
      signal_all(SIGTERM);
    } else if (time >= *end_ + time_to_save || (time >= *end_ + grace && !may_be_saving())) {
      signal_all(SIGKILL);
    }
  }

  /// Only a process that handles SIGTERM can be saving because of it.
  [[nodiscard]] bool may_be_saving() const {
    if (exit_.cause != Cause::Deadline && !path_exists(folder_.may_save_file())) {
      return false;
    }
    return std::ranges::any_of(descendants_of(getpid()),
                               [](pid_t process) { return handles_signal(process, SIGTERM); });
  }

  static void signal_all(int number) {
    for (const pid_t process : descendants_of(getpid())) {
      kill(process, number);
    }
  }

  void wait_for_event() {
    log_.preview_progress();
    // While the log cannot be written the output stays unread, which pauses the command.
    const int output = log_.flush() ? output_.get() : -1;
    std::array<pollfd, 2> sources{
        {{.fd = signals_.get(), .events = POLLIN}, {.fd = output, .events = POLLIN}}};
    poll(sources.data(), sources.size(), check_interval.count());
    if (sources[1].revents != 0) {
      read_output();
    }
    signalfd_siginfo signal{};
    while (read(signals_.get(), &signal, sizeof signal) > 0) {
      if (signal.ssi_signo != SIGCHLD) {
        end_at(steady_now(), Cause::MachineFailure);
      }
    }
  }

  /// Returns whether it read anything.
  bool read_output() {
    std::array<char, 65536> block{};
    const ssize_t size = read(output_.get(), block.data(), block.size());
    if (size > 0) {
      log_.add({block.data(), static_cast<std::size_t>(size)});
    } else if (size == 0) {
      output_ = {};
    }
    return size > 0;
  }

  void write_usage() const {
    rusage used{};
    if (assignment_.usage_file.empty() || getrusage(RUSAGE_CHILDREN, &used) != 0) {
      return;
    }
    const double seconds = static_cast<double>(used.ru_utime.tv_sec + used.ru_stime.tv_sec) +
                           static_cast<double>(used.ru_utime.tv_usec + used.ru_stime.tv_usec) / 1e6;
    const Descriptor file = open_file(assignment_.usage_file, O_WRONLY | O_CREAT | O_TRUNC);
    write_all(file.get(), fmt::format("{:.3f} {}", seconds, used.ru_maxrss), "the usage file");
  }

  /// Writes the rest of the log, the usage and the exit. Returns false if the disk refuses.
  bool try_to_report() {
    if (!log_.flush()) {
      return false;
    }
    try {
      write_usage();
      folder_.write_exit(exit_);
      return true;
    } catch (const Error&) {
      return false;
    }
  }

  InstanceFolder folder_;
  Assignment assignment_;
  LogWriter log_;
  Descriptor signals_ = watch_signals();
  Descriptor output_;
  pid_t command_ = 0;
  Exit exit_;
  Instant started_ = steady_now();
  Instant next_check_;
  std::optional<Instant> end_;
  bool has_sent_sigterm_ = false;
};

}  // namespace

void supervise(const Path& instance_folder) {
  Supervisor(instance_folder).run();
}

}  // namespace ml_task::server
