#include <fmt/core.h>

#include "backends/slurm/services.hpp"
#include "shell/quoting.hpp"

namespace ml_task::slurm {
namespace {

using enum Checkup::Result;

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
    std::vector<Checkup> checkups;
    const auto check = [&](const char* name, Checkup::Result on_failure, const char* fix,
                           const std::function<std::string()>& look) {
      try {
        const bool is_blocked = !checkups.empty() && checkups.front().result == Bad;
        checkups.push_back(
            {name, is_blocked ? Skipped : Good, is_blocked ? "it needs a login" : look()});
      } catch (const Error& error) {
        checkups.push_back({error.kind() == ErrorKind::Unavailable ? "endpoint" : name, on_failure,
                            error.what(), error.hint().empty() ? fix : error.hint()});
      }
    };
    check("login", Bad, "", [&] {
      return output_of(R"sh(test -w . && echo "$(id -un) on $(hostname), in $PWD")sh",
                       "write to `WorkDir`");
    });
    check("slurm", Bad, "",
          [&] { return output_of("squeue --me >/dev/null && sinfo --version", "reach Slurm"); });
    check("queue", Bad, "", [&] {
      return "tasks that name none go to " +
             capacity_.read_queue({}, default_queue, Detail::Identity).facts.label();
    });
    check("accounting", Warning,
          "nothing to do: outcomes are kept in `WorkDir`, but `usage` will know little", [&] {
            return output_of("sacct -n -X -o JobID >/dev/null && echo available", "use sacct");
          });
    if (!site_.setup.empty()) {
      check(
          "setup", Warning,
          "it was tried on the login node, which may lack what the compute nodes have", [&] {
            return output_of(
                fmt::format(
                    "command -v module >/dev/null || . /etc/profile\neval {} >&2 && echo 'it runs'",
                    batch_quote(site_.setup)),
                "run the profile's `Setup`");
          });
    }
    return checkups;
  }

 private:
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
