#pragma once

#include <optional>
#include <string>

#include "config/profile.hpp"
#include "util/process.hpp"

namespace ml_task::slurm {

/// Makes the command lines that run something on the login node: ssh, or bash if the profile has no
/// `Host`. What it is given must outlive it.
class LoginCommand {
 public:
  LoginCommand(const SlurmSite& site, const Variables& environment)
      : site_(site), environment_(environment) {}

  /// Returns the program that runs the shell command there. Throws Error if ssh or bash is missing.
  Program program_running(const std::string& command);

 private:
  /// Returns the options that make ssh keep its connection for later commands.
  const Strings& sharing_options();
  [[nodiscard]] bool has_own_sharing() const;

  const SlurmSite& site_;
  const Variables& environment_;
  std::optional<Strings> sharing_options_;
};

}  // namespace ml_task::slurm
