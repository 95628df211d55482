#include "tests/support/cluster.hpp"

#include <fmt/core.h>

#include "util/process.hpp"
#include "util/random.hpp"

namespace ml_task::test {
namespace {

std::optional<std::string> shared_cluster() {
  return find_variable(process_environment(), "ML_TASK_TEST_CLUSTER");
}

}  // namespace

OwnCluster::OwnCluster(const std::string& edit) : folder_("/tmp/ml_task-slurm-" + random_word(8)) {
  operator_.environment["CLUSTER_EDIT"] = edit;
  operator_.environment["CLUSTER_ACCOUNTING"] = "0";
  const Result result = control("up");
  REQUIRE_MESSAGE(result.status == 0, result.err);
}

OwnCluster::~OwnCluster() {
  control("down");
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

Result OwnCluster::control(const char* verb) {
  return operator_.start_program({"bash", source_path("tests/slurm-cluster.sh"), verb, folder_})
      .wait();
}

bool has_cluster_or_skip() {
  if (!shared_cluster()) {
    skip("the Slurm cluster that tests/run.sh starts, as root");
  }
  return shared_cluster().has_value();
}

SlurmUser::SlurmUser(Reach reach, const std::string& settings, const std::optional<Path>& cluster)
    : cluster_(cluster.value_or(shared_cluster().value_or("/nonexistent"))) {
  environment["SLURM_CONF"] = cluster_ / "etc/slurm.conf";
  environment["XDG_RUNTIME_DIR"] = home().parent_path();
  write(".config/ml_task/config.yaml",
        fmt::format(
            "DefaultProfile: hpc\nProfiles:\n  hpc: {{Backend: slurm, DefaultQueue: short, "
            "WorkDir: {}/work dir, {}{}}}\n",
            home().native(),
            reach == Reach::OverSsh
                ? fmt::format("Host: login, SshOptions: [-F, {}/ssh_config], ", cluster_.native())
                : "",
            settings));
}

SlurmUser::~SlurmUser() {
  shell(
      R"sh(squeue -h -o '%F %o' | awk -v home="$HOME/" 'index($0, home) { print $1 }' | xargs -r scancel
    for socket in "$XDG_RUNTIME_DIR"/ml_task/*; do [ ! -S "$socket" ] || command -p ssh -F none -S "$socket" -O exit login; done)sh");
}

std::string SlurmUser::slurm_says(const std::string& id, const std::string& key) {
  return std::string(trim(
      shell(R"sh(scontrol show job "$1" | grep -oP "(^| )$2=\K.*?(?= [A-Z][A-Za-z/:_]*=|$)")sh",
            {id, key})
          .out));
}

int SlurmUser::jobs_in_slurm(bool are_live) {
  return std::stoi(shell(R"(squeue -h $1 -o '%F %o' | grep -F "$HOME/" | sort -u | wc -l)",
                         {are_live ? "" : "--states=all"})
                       .out);
}

void SlurmUser::wrap_ssh(const std::string& script) {
  const Path wrapper = write(
      "../bin/ssh", fmt::format("#!/bin/bash\nssh={}\n[[ $1 != -G ]] || exec $ssh \"$@\"\n{}\n",
                                find_program("ssh", process_environment())->native(), script));
  std::filesystem::permissions(wrapper, std::filesystem::perms::owner_all);
}

}  // namespace ml_task::test
