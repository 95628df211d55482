#include "backends/slurm/submission.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <span>

#include "backends/slurm/task_folder.hpp"
#include "data/files.hpp"
#include "data/fill.hpp"
#include "sbatch/directives.hpp"
#include "shell/quoting.hpp"
#include "task/secrets.hpp"
#include "util/random.hpp"

namespace ml_task::slurm {
namespace {

/// Bash that submits FOLDER/job.sh and sets `job`. If sbatch refuses it, `tidy` runs.
std::string call_sbatch(const std::string& folder, const std::string& tidy) {
  return data::fill(data::login::call_sbatch, {{"FOLDER", folder}, {"TIDY", tidy}});
}

std::string remove_unless_claimed(const std::string& folders) {
  return fmt::format("for folder in {}; do [[ -L $folder/id ]] || rm -rf $folder; done", folders);
}

/// The directives that an array's elements must share.
std::string shared_directives(const Plan& plan) {
  Strings lines = split(plan.request.substr(0, plan.request.find("\n\n")), '\n');
  std::erase_if(lines,
                [](const std::string& line) { return line.starts_with("#SBATCH --job-name="); });
  return join(lines, "\n") + '\n';
}

/// A site's submit filter, or the shell, may quote what it was sent. A message holds only the last
/// lines of that, so each line of a value is masked by itself, both plain and as it was quoted.
Error with_secrets_masked(const Error& error, std::span<const Plan> plans) {
  std::set<std::string> secrets;
  for (const Plan& plan : plans) {
    for (const std::string& secret : secrets_of(plan.task)) {
      for (const std::string& line : split(secret + '\n' + batch_quote(secret), '\n')) {
        secrets.emplace(trim(line));
      }
    }
  }
  return {error.kind(), mask_secrets(error.what(), secrets), error.hint()};
}

std::vector<SendOutcome> send(const std::string& script, std::span<const Plan> plans,
                              LoginNode& login) {
  const std::size_t count = plans.size();
  std::vector<SendOutcome> outcomes;
  try {
    const Answer answer =
        login.run_once(fmt::format(": submit\ntrap '' HUP PIPE\n{}{}", data::login::claim, script));
    const Strings ids = split(trim(answer.output), '\n');
    const Error error = with_secrets_masked(answer.failure("submit the job"), plans);
    if (answer.status == 0 && ids.size() == count && !ids.front().empty()) {
      std::ranges::transform(ids, std::back_inserter(outcomes),
                             [](const std::string& id) { return Created{id}; });
    } else if (answer.status == 0 || contains(answer.errors, "timed out") ||
               contains(answer.errors, "Zero Bytes") || !contains(answer.errors, "sbatch")) {
      const bool made_no_folder =
          contains(answer.errors, "mkdir:") || contains(answer.errors, "printf:");
      outcomes.assign(count, made_no_folder ? SendOutcome(NotSent{error}) : MaybeCreated{error});
    } else if (error.kind() != ErrorKind::Other) {
      outcomes.assign(count, NotSent{error});
    } else {
      outcomes.assign(
          count,
          Refused{Error(ErrorKind::Refused, error.what(),
                        "nothing was created; `--dry-run` shows the script that Slurm refused")});
    }
  } catch (const ConnectionLost& lost) {
    outcomes.assign(count, MaybeCreated{with_secrets_masked(lost, plans)});
  } catch (const Error& error) {
    outcomes.assign(count, NotSent{error});
  }
  return outcomes;
}

}  // namespace

SendOutcome submit_one(const Plan& plan, LoginNode& login) {
  const std::string folder = folder_of(plan);
  return send(fmt::format("[[ ! -L {0}/id ]] || {{ claim {0} \"$(readlink {0}/id)\"; exit; "
                          "}}\n{1}{2}claim {0} \"$job\"\n",
                          folder, make_folder(plan),
                          call_sbatch(folder, remove_unless_claimed(folder))),
              std::span(&plan, 1), login)
      .front();
}

std::optional<std::string> why_no_array(const std::vector<Plan>& plans, LoginNode& login) {
  const std::string shared = shared_directives(plans.front());
  if (plans.front().task.roles.size() > 1 || is_batch_script(plans.front().task)) {
    return "a job array cannot hold a batch script, or a task with several roles";
  }
  if (std::ranges::any_of(plans,
                          [&](const Plan& plan) { return shared_directives(plan) != shared; })) {
    return "the trials ask for different resources, and a job array's elements cannot";
  }
  const Answer answer =
      login.run("set -o pipefail; scontrol show config | sed -n 's/^MaxArraySize *= *//p'");
  const std::int64_t largest =
      parse_integer(trim(answer.require("read Slurm's limits"))).value_or(0);
  return std::ssize(plans) > largest
             ? std::optional(
                   fmt::format("a job array on this cluster holds at most {} trials", largest))
             : std::nullopt;
}

std::vector<SendOutcome> submit_array(const std::vector<Plan>& plans,
                                      std::optional<std::size_t> max_running, LoginNode& login) {
  const std::string array = "arrays/" + random_word(12);
  const auto sweep = std::ranges::find(plans.front().task.envs, "ML_TASK_SWEEP", &EnvVar::name);
  const std::string job =
      shared_directives(plans.front()) +
      sbatch::Directive{"job-name", sweep == plans.front().task.envs.end() ? plans.front().task.name
                                                                           : sweep->value}
          .line() +
      fmt::format("#SBATCH --array=0-{}{}\n\n", plans.size() - 1,
                  max_running ? fmt::format("%{}", *max_running) : "") +
      "cd -P \"$SLURM_SUBMIT_DIR/$SLURM_ARRAY_TASK_ID\" && SLURM_SUBMIT_DIR=$PWD exec bash job.sh "
      ">>slurm.log 2>&1\n";
  std::string script =
      fmt::format("mkdir -p {0} && printf %s {1} >{0}/job.sh || exit\n", array, shell_quote(job));
  Strings folders;
  for (const Plan& plan : plans) {
    script += make_folder(plan) +
              fmt::format("ln -s ../../{} {}/{}\n", folder_of(plan), array, folders.size());
    folders.push_back(folder_of(plan));
  }
  script += call_sbatch(array, remove_unless_claimed(array + ' ' + join(folders, " ")));
  return send(
      script + fmt::format("i=0; for folder in {}; do claim $folder \"${{job}}_$((i++))\"; done\n",
                           join(folders, " ")),
      plans, login);
}

std::string adopt_lost_jobs(const std::string& folder_prefix) {
  return data::fill(data::login::adopt_lost_jobs,
                    {{"CLAIM", data::login::claim}, {"FOLDER_PREFIX", folder_prefix}});
}

}  // namespace ml_task::slurm
