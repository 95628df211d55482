#include "backends/slurm/login_node.hpp"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "data/files.hpp"
#include "shell/quoting.hpp"
#include "util/backoff.hpp"
#include "util/interrupt.hpp"
#include "util/random.hpp"

namespace ml_task::slurm {
namespace {

/// Nothing if there is no folder that is the user's alone and has a short enough name for a socket.
std::optional<Path> socket_folder(const Variables& environment) {
  constexpr std::size_t longest = 48;
  const Path own =
      Path(find_variable(environment, "XDG_RUNTIME_DIR").value_or("/nonexistent")) / "ml_task";
  for (const Path& folder : {own, Path(fmt::format("/tmp/ml_task-{}", getuid()))}) {
    struct stat facts{};
    if (folder.native().size() <= longest && shell_quote(folder.native()) == folder.native()) {
      mkdir(folder.c_str(), S_IRWXU);
      if (lstat(folder.c_str(), &facts) == 0 && S_ISDIR(facts.st_mode) &&
          facts.st_uid == getuid() && (facts.st_mode & (S_IRWXG | S_IRWXO)) == 0) {
        return folder;
      }
    }
  }
  return std::nullopt;
}

Path require_program(const std::string& name, const Variables& environment) {
  const std::optional<Path> path = find_program(name, environment);
  if (!path) {
    throw Error(ErrorKind::Configuration,
                fmt::format("`{}` is not on the PATH, and a Slurm profile needs it", name));
  }
  return *path;
}

std::string last_lines(const std::string& text) {
  constexpr std::size_t most = 4;
  Strings lines = split(trim(replace_all(text, "\r", "")), '\n');
  lines.erase(lines.begin(), lines.end() - std::min<std::ptrdiff_t>(std::ssize(lines), most));
  return trim(text).empty() ? "" : "\n  " + join(lines, "\n  ");
}

}  // namespace

bool Answer::is_outage() const {
  return status != 0 &&
         std::ranges::any_of(
             std::to_array({"Unable to contact slurm controller", "Socket timed out",
                            "Connection refused", "Zero Bytes were transmitted",
                            "temporarily unavailable", "Problem talking to the database",
                            "backup controller in standby"}),
             [&](const char* sign) { return contains(errors, sign); });
}

Error Answer::failure(const std::string& action) const {
  constexpr int not_found = 127;
  const std::string message = fmt::format("cannot {}{}", action, last_lines(errors));
  if (status == not_found) {
    return {ErrorKind::Configuration, message,
            "set `Host` in the profile to a login node, whose login shell finds Slurm's commands"};
  }
  return is_outage()
             ? Error(ErrorKind::Unavailable, message,
                     "Slurm is not answering; jobs that run are not affected, so try again later")
             : Error(ErrorKind::Other, message);
}

const std::string& Answer::require(const std::string& action) const& {
  if (status != 0) {
    throw failure(action);
  }
  return output;
}

/// The user's own connection sharing, if they have any, is left to do the work.
const Strings& LoginNode::sharing_options() {
  if (!sharing_options_) {
    Strings question{require_program("ssh", settings_.environment), "-G"};
    question.insert(question.end(), settings_.site.ssh_options.begin(),
                    settings_.site.ssh_options.end());
    question.insert(question.end(), {"--", settings_.site.host});
    Child ssh({question, settings_.environment, "."});
    ssh.finish();
    const bool has_own =
        contains(ssh.output, "\ncontrolpath ") && !contains(ssh.output, "\ncontrolmaster false");
    const std::optional<Path> folder =
        has_own ? std::nullopt : socket_folder(settings_.environment);
    sharing_options_ = folder ? Strings{"-oControlMaster=auto", "-oControlPersist=30m",
                                        "-oControlPath=" + (*folder / "%C").string()}
                              : Strings();
  }
  return *sharing_options_;
}

Program LoginNode::start_of(const std::string& remote_command) {
  const SlurmSite& site = settings_.site;
  Program program{
      .environment = settings_.environment, .directory = ".", .keeps_terminal = !site.host.empty()};
  if (site.host.empty()) {
    program.arguments = {require_program("bash", settings_.environment), "-c",
                         "exec " + remote_command};
    return program;
  }
  program.arguments = {require_program("ssh", settings_.environment)};
  // For each setting, ssh takes the first value that it is given.
  for (const Strings& options :
       {site.ssh_options, sharing_options(),
        Strings{"-T", "-oConnectTimeout=20", "-oServerAliveInterval=15", "-oRemoteCommand=none",
                "-oClearAllForwardings=yes", "--", site.host, remote_command}}) {
    program.arguments.insert(program.arguments.end(), options.begin(), options.end());
  }
  return program;
}

std::string LoginNode::preamble() const {
  return fmt::format("\n{}cd && work_dir={}\n", data::login::tidy_environment,
                     batch_quote_path(settings_.site.work_dir));
}

Program LoginNode::program_for(const std::string& script) {
  return start_of(
      bash_command(fmt::format("{}cd -- \"$work_dir\" || exit\n{}", preamble(), script)));
}

/// bash reads the whole of it before it runs any, so a script that is cut short does nothing.
std::string LoginNode::framed(const std::string& script, const char* redirection) const {
  return fmt::format("{{ (eval {1}) {2}; printf '\\n{0} %3d\\n' $?; echo {0} >&2; }}\n", mark_,
                     shell_quote(script), redirection);
}

void LoginNode::connect() {
  mark_ = "ml_task-" + random_word(16);
  shell_.emplace(start_of("bash -s"));
  const std::string greeting =
      preamble() + framed(R"(mkdir -p -- "$work_dir" && cd -- "$work_dir")", "</dev/null") +
      "cd -- \"$work_dir\" || exit\n";
  // With no time limit, since the user may be looking for a one-time code.
  for (std::string_view rest = greeting;
       !shell_->is_done() && !(rest.empty() && contains(shell_->output, mark_));) {
    throw_if_interrupted();
    shell_->pump(rest);
  }
  if (!contains(shell_->output, mark_)) {
    shell_->finish();
    const std::string errors = shell_->errors;
    shell_.reset();
    const bool is_refused = std::ranges::any_of(
        std::to_array({"Permission denied", "Host key verification", "Bad configuration",
                       "Can't open user config", "usage:"}),
        [&](const char* sign) { return contains(errors, sign); });
    throw Error(is_refused ? ErrorKind::Configuration : ErrorKind::Unavailable,
                fmt::format("cannot log in to `{}`{}", settings_.site.host, last_lines(errors)),
                fmt::format("check that `ssh {}` works, with the profile's `SshOptions`",
                            settings_.site.host));
  }
  if (const Answer answer = receive(); answer.status != 0) {
    shell_.reset();
    throw Error(ErrorKind::Configuration, answer.failure("use the profile's `WorkDir`").what(),
                "choose a folder that you can write to, and that the compute nodes see");
  }
}

void LoginNode::lose_connection(const std::string& how) {
  const std::string errors = last_lines(shell_->errors);
  shell_.reset();
  throw ConnectionLost(ErrorKind::Unavailable, fmt::format("the login node {}{}", how, errors),
                       "try again later");
}

void LoginNode::send(std::string_view text) {
  for (Time heard = now(); !text.empty();) {
    heard = shell_->pump(text) ? now() : heard;
    if (shell_->is_done() || now() - heard > settings_.timeout) {
      lose_connection("stopped reading");
    }
  }
}

Answer LoginNode::receive() {
  const std::size_t trailer = mark_.size() + std::string_view("\n 255\n").size();
  const auto has_trailer = [&](std::string_view output) {
    return output.size() >= trailer &&
           output.substr(output.size() - trailer + 1).starts_with(mark_);
  };
  for (Time heard = now(); !has_trailer(shell_->output) || !contains(shell_->errors, mark_);) {
    if (shell_->is_done() || now() - heard > settings_.timeout) {
      lose_connection(shell_->is_done()
                          ? "closed the connection"
                          : "did not answer within " + format_duration(settings_.timeout));
    }
    heard = shell_->pump() ? now() : heard;
    // A script that is quick is heard out, since it may have submitted a job.
    if (now() - heard > std::chrono::seconds(2)) {
      try {
        throw_if_interrupted();
      } catch (const std::exception&) {
        shell_.reset();
        throw;
      }
    }
  }
  Answer answer{.output = std::exchange(shell_->output, ""),
                .errors = std::exchange(shell_->errors, "")};
  answer.status = static_cast<int>(
      parse_integer(trim(answer.output.substr(answer.output.size() - 4))).value_or(1));
  answer.output.resize(answer.output.size() - trailer);
  answer.errors.resize(answer.errors.find(mark_));
  return answer;
}

Answer LoginNode::run_once(const std::string& script) {
  const Time began = now();
  try {
    if (!shell_) {
      connect();
    }
  } catch (const ConnectionLost& lost) {
    throw Error(lost.kind(), lost.what(), lost.hint());
  } catch (const std::exception&) {
    shell_.reset();
    throw;
  }
  send(framed(script, "</dev/null"));
  Answer answer = receive();
  if (settings_.trace) {
    // Only its first line, which holds no secret.
    const std::string_view first = trim(script).substr(0, trim(script).find('\n'));
    settings_.trace(fmt::format("{}: status {} in {} ms", first.substr(0, 100), answer.status,
                                (now() - began).count()));
  }
  return answer;
}

Answer LoginNode::run(const std::string& script) {
  constexpr int max_retries = 4;
  for (Backoff backoff;; backoff.wait()) {
    throw_if_interrupted();
    const bool is_last = !settings_.retries || backoff.retries() == max_retries ||
                         backoff.elapsed() > settings_.timeout / 6;
    try {
      if (Answer answer = run_once(script); is_last || !answer.is_outage()) {
        return answer;
      }
    } catch (const Error& error) {
      if (is_last || error.kind() != ErrorKind::Unavailable) {
        throw;
      }
    }
  }
}

Answer LoginNode::feed(const std::string& script,
                       const std::function<void(const ByteSink&)>& produce) {
  static_cast<void>(run(":"));
  try {
    // Were the shell to read on, it would take what the script left for commands.
    std::string command = framed(script, "");
    command.back() = ';';
    send(command + " exit\n");
    produce([&](std::string_view bytes) {
      throw_if_interrupted();
      if (!contains(shell_->output, mark_)) {
        send(bytes);
      }
    });
    shell_->close_input();
    Answer answer = receive();
    shell_.reset();
    return answer;
  } catch (const std::exception&) {
    shell_.reset();
    throw;
  }
}

}  // namespace ml_task::slurm
