#pragma once

#include <functional>
#include <optional>
#include <string>

#include "code/gzip.hpp"
#include "config/profile.hpp"
#include "util/child.hpp"
#include "util/error.hpp"

namespace ml_task::slurm {

/// The connection broke after a script was sent, so it may have run.
struct ConnectionLost : Error {
  using Error::Error;
};

struct Answer {
  int status = 0;
  std::string output;
  std::string errors;

  /// The output, unless the script failed. `action` completes "cannot …".
  [[nodiscard]] const std::string& require(const std::string& action) const&;
  [[nodiscard]] Error failure(const std::string& action) const;
  [[nodiscard]] bool is_outage() const;
};

struct Settings {
  SlurmSite site;
  Variables environment;
  Duration timeout{};  ///< for a script to stay silent
  bool retries = true;
  std::function<void(const std::string&)> trace;
};

/// Runs bash scripts where Slurm's commands are: here, or through the user's ssh. One shell serves
/// them all, and ssh keeps its connection for later commands, so a password is asked for once. Each
/// script starts in the profile's `WorkDir`. Calls throw Error.
class LoginNode {
 public:
  explicit LoginNode(const Settings& settings) : settings_(settings) {}

  /// Never sends it twice. Any Error but ConnectionLost means that it did not run.
  Answer run_once(const std::string& script);
  /// For a script that may run twice. It tries again if the connection or Slurm's controller fails.
  Answer run(const std::string& script);
  /// With what `produce` streams as its input.
  Answer feed(const std::string& script, const std::function<void(const ByteSink&)>& produce);

  /// A program of its own for the script, which gets that program's standard streams.
  Program program_for(const std::string& script);

 private:
  Program start_of(const std::string& remote_command);
  const Strings& sharing_options();
  void connect();
  void send(std::string_view text);
  Answer receive();
  [[nodiscard]] std::string framed(const std::string& script, const char* redirection) const;
  [[nodiscard]] std::string preamble() const;
  [[noreturn]] void lose_connection(const std::string& how);

  const Settings& settings_;
  std::string mark_;
  std::optional<Strings> sharing_options_;
  std::optional<Child> shell_;
};

}  // namespace ml_task::slurm
