#include <fmt/core.h>

#include "backends/slurm/services.hpp"
#include "shell/quoting.hpp"

namespace ml_task::slurm {
namespace {

using enum Checkup::Result;

/// One thing that `doctor` looks at.
struct SetupCheck {
  const char* name;
  std::function<std::string()> look;  ///< It returns what it found, or throws Error.
  Checkup::Result on_failure = Bad;
  const char* default_fix = "";  ///< for an Error that has no hint
};

Checkup run_check(const SetupCheck& check) {
  try {
    return {check.name, Good, check.look()};
  } catch (const Error& error) {
    const char* const name = error.kind() == ErrorKind::Unavailable ? "endpoint" : check.name;
    const std::string fix = error.hint().empty() ? check.default_fix : error.hint();
    return {name, check.on_failure, error.what(), fix};
  }
}

class SlurmAccount final : public Account {
 public:
  SlurmAccount(LoginNode& login, Capacity& capacity, const SlurmSite& site)
      : login_(login), capacity_(capacity), site_(site) {}

  const Caller& caller() override {
    if (!caller_) {
      const std::string name = output_of("id -un", "learn the user's name");
      caller_ = {.names = {name}, .id = name};
    }
    return *caller_;
  }

  /// The options may name the user, as `-l` does.
  std::string login() override {
    return site_.ssh_options.empty() ? "" : SubmitKey::hash_of(join(site_.ssh_options, "\n"));
  }

  std::vector<Bucket> buckets() override { return {}; }
  std::optional<std::string> find_log_topic() override { return std::nullopt; }

  std::vector<Checkup> examine(const std::string& default_queue) override {
    std::vector<SetupCheck> checks{
        {"slurm", [&] { return check_slurm(); }},
        {"queue", [&] { return check_queue(default_queue); }},
        {"accounting", [&] { return check_accounting(); }, Warning,
         "nothing to do: outcomes are kept in `WorkDir`, but `usage` will know little"}};
    if (!site_.setup.empty()) {
      checks.push_back(
          {"setup", [&] { return check_setup(); }, Warning,
           "it was tried on the login node, which may lack what the compute nodes have"});
    }

    const Checkup login = run_check({"login", [&] { return check_login(); }});
    std::vector<Checkup> checkups{login};
    for (const SetupCheck& check : checks) {
      if (login.result == Bad) {
        checkups.push_back({check.name, Skipped, "it needs a login"});
      } else {
        checkups.push_back(run_check(check));
      }
    }
    return checkups;
  }

 private:
  std::string check_login() {
    return output_of(R"sh(test -w . && echo "$(id -un) on $(hostname), in $PWD")sh",
                     "write to `WorkDir`");
  }

  std::string check_slurm() {
    return output_of("squeue --me >/dev/null && sinfo --version", "reach Slurm");
  }

  std::string check_queue(const std::string& default_queue) {
    return "tasks that name none go to " +
           capacity_.read_queue({}, default_queue, Detail::Identity).facts.label();
  }

  std::string check_accounting() {
    return output_of("sacct -n -X -o JobID >/dev/null && echo available", "use sacct");
  }

  std::string check_setup() {
    const std::string script =
        fmt::format("command -v module >/dev/null || . /etc/profile\neval {} >&2 && echo 'it runs'",
                    batch_quote(site_.setup));
    return output_of(script, "run the profile's `Setup`");
  }

  std::string output_of(const std::string& script, const std::string& action) {
    const Answer answer = login_.run(script);
    return std::string(trim(answer.require(action)));
  }

  LoginNode& login_;
  Capacity& capacity_;
  const SlurmSite& site_;
  std::optional<Caller> caller_;
};

}  // namespace

std::unique_ptr<Account> make_account(LoginNode& login, Capacity& capacity, const SlurmSite& site) {
  return std::make_unique<SlurmAccount>(login, capacity, site);
}

}  // namespace ml_task::slurm
