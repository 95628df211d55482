#include "backends/slurm/submission.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <span>

#include "backends/slurm/batch_script.hpp"
#include "backends/slurm/site_options.hpp"
#include "backends/slurm/task_folder.hpp"
#include "data/files.hpp"
#include "data/fill.hpp"
#include "sbatch/directives.hpp"
#include "shell/quoting.hpp"
#include "task/secrets.hpp"
#include "util/interrupt.hpp"
#include "util/random.hpp"
#include "util/text_search.hpp"

namespace ml_task::slurm {
namespace {

std::string directives_text(const Plan& plan) {
  return plan.request.substr(0, plan.request.find("\n\n")) + '\n';
}

sbatch::Directives directives_in(const Plan& plan) {
  Diagnostics ignored;
  return sbatch::read_directives(make_source("", directives_text(plan)), ignored);
}

/// `states` are as sinfo prints them, one to a line. If there are none, nothing is known.
bool are_all_in_service(std::string_view states) {
  // A node that is kept for a waiting job is `plnd`, or has a dash.
  static const std::set<std::string> in_service{"idle",  "plnd",   "mix", "mix-",
                                                "alloc", "alloc+", "comp"};
  const auto is_in_service = [](const std::string& state) { return in_service.contains(state); };
  return !trim(states).empty() && std::ranges::all_of(split(trim(states), '\n'), is_in_service);
}

/// Returns the names of the login shell's variables that would beat the plan's directives.
std::string overriding_variables(const Plan& plan) {
  const sbatch::Directives directives = directives_in(plan);
  Strings names;
  for (const char* const option : {"account", "qos", "reservation"}) {
    if (sbatch::last_named(directives, option) != nullptr) {
      names.push_back("SBATCH_" + to_upper(option));
    }
  }
  if (!clusters_in(directives).empty()) {
    names.emplace_back("SLURM_CLUSTERS");
  }
  return join(names, " ");
}

/// Returns bash that submits FOLDER/job.sh, which has the plan's directives, and sets `job`. If
/// sbatch refuses it, `tidy` runs.
std::string call_sbatch(const Plan& plan, const std::string& folder, const std::string& tidy) {
  return data::fill(
      data::login::call_sbatch,
      {{"OVERRIDING", overriding_variables(plan)}, {"FOLDER", folder}, {"TIDY", tidy}});
}

std::string claim_function() {
  return std::string(data::login::link_job) + data::login::claim;
}

std::string remove_unless_claimed(const std::string& folders) {
  return fmt::format("for folder in {}; do [[ -L $folder/id ]] || rm -rf $folder; done", folders);
}

/// Returns the plan's directives without its name. The elements of an array must share these.
std::string shared_directives(const Plan& plan) {
  Strings lines = split(directives_text(plan), '\n');
  std::erase_if(lines,
                [](const std::string& line) { return line.starts_with("#SBATCH --job-name="); });
  return join(lines, "\n");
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
  return {error.kind(), error.code(), mask_secrets(error.what(), secrets), error.hint()};
}

/// Returns whether the errors say that the controller's reply to sbatch was lost.
bool has_lost_reply(const Answer& answer) {
  return contains(answer.errors, "timed out") || contains(answer.errors, "Zero Bytes");
}

/// Returns whether Slurm names a limit on the jobs that a user, an account or a QOS may have at
/// once, such as QOSMaxSubmitJobPerUserLimit or AssocGrpSubmitJobsLimit.
bool has_reached_submit_limit(const Answer& answer) {
  return contains(answer.errors, "MaxSubmitJob") || contains(answer.errors, "GrpSubmitJob");
}

/// Returns whether whatever kept one plan from becoming a job would do the same to the next.
bool would_stop_the_next(const SendOutcome& outcome) {
  const auto* const refused = std::get_if<Refused>(&outcome);
  return std::holds_alternative<NotSent>(outcome) || (refused != nullptr && refused->will_clear);
}

SendOutcome failed_outcome(const Answer& answer, const Error& error) {
  const bool has_sbatch_failed = answer.status != 0 && contains(answer.errors, "sbatch");
  if (has_sbatch_failed) {
    if (has_lost_reply(answer)) {
      return MaybeCreated{error};
    }
    if (error.kind() != ErrorKind::Other) {
      return NotSent{error};  // sbatch is missing, or could not reach the controller
    }
    return Refused{Error(ErrorKind::Refused, "create-refused", error.what(),
                         "nothing was created; `--dry-run` shows the script that Slurm refused"),
                   has_reached_submit_limit(answer)};
  }
  const bool made_no_folder =
      contains(answer.errors, "mkdir:") || contains(answer.errors, "printf:");
  if (made_no_folder) {
    return NotSent{error};
  }
  return MaybeCreated{error};
}

/// Runs a script that submits the plans and prints their ids.
std::vector<SendOutcome> run_submit(const std::string& script, std::span<const Plan> plans,
                                    LoginNode& login) {
  std::vector<SendOutcome> outcomes;
  try {
    // The first line labels the script in the debug log. The trap lets the script finish its
    // records even if the connection breaks.
    const Answer answer =
        login.run_once(fmt::format(": submit\ntrap '' HUP PIPE\n{}{}", claim_function(), script));
    outcomes = outcomes_of_submit(answer, plans);
  } catch (const ConnectionLost& lost) {
    outcomes.assign(plans.size(), MaybeCreated{with_secrets_masked(lost, plans)});
  } catch (const Error& error) {
    outcomes.assign(plans.size(), NotSent{error});
  }
  return outcomes;
}

/// Returns why the plans cannot be one job array, or nothing if they can.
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
  const std::int64_t max_size =
      parse_integer(trim(answer.require("read Slurm's limits"))).value_or(0);
  if (std::ssize(plans) > max_size) {
    return fmt::format("a job array on this cluster holds at most {} trials", max_size);
  }
  return std::nullopt;
}

/// An array is named after its sweep.
std::string array_name(const Task& first) {
  const auto sweep = std::ranges::find(first.envs, "ML_TASK_SWEEP", &EnvVar::name);
  return sweep == first.envs.end() ? first.name : sweep->value;
}

/// Returns the array's own job.sh. Each element goes to its task's folder, and runs the job.sh
/// there.
std::string array_script(const std::vector<Plan>& plans, std::optional<std::size_t> max_running) {
  const std::string cap = max_running ? fmt::format("%{}", *max_running) : "";
  std::string text = shared_directives(plans.front());
  text += sbatch::Directive{"job-name", array_name(plans.front().task)}.line();
  text += "#SBATCH --output=%a/slurm.log\n";
  text += fmt::format("#SBATCH --array=0-{}{}\n\n", plans.size() - 1, cap);
  text +=
      "cd -P \"$SLURM_SUBMIT_DIR/$SLURM_ARRAY_TASK_ID\" && SLURM_SUBMIT_DIR=$PWD exec bash job.sh "
      ">>slurm.log 2>&1\n";
  return text;
}

std::vector<SendOutcome> submit_array(const std::vector<Plan>& plans,
                                      std::optional<std::size_t> max_running, LoginNode& login) {
  const std::string array = "arrays/" + random_word(12);
  std::string script = fmt::format("mkdir -p {0} && printf %s {1} >{0}/job.sh || exit\n", array,
                                   shell_quote(array_script(plans, max_running)));
  Strings folders;
  for (const Plan& plan : plans) {
    script += make_folder(plan);
    script += fmt::format("ln -s ../../{} {}/{}\n", folder_of(plan), array, folders.size());
    folders.push_back(folder_of(plan));
  }
  script +=
      call_sbatch(plans.front(), array, remove_unless_claimed(array + ' ' + join(folders, " ")));
  script += fmt::format("i=0; for folder in {}; do claim $folder \"${{job}}_$((i++))\"; done\n",
                        join(folders, " "));
  return run_submit(script, plans, login);
}

}  // namespace

Plan make_plan(const Task& task, const QueueFacts& queue, const SubmitKey& key,
               const SlurmSite& site) {
  Task placed = task;
  placed.queue_id = queue.id;
  placed.queue_name.clear();
  const Nodes nodes = queue.nodes() != nullptr ? *queue.nodes() : Nodes();
  const std::string script = batch_script(placed, nodes, site, key);
  return {.task = std::move(placed), .key = key, .request = script, .preview = script};
}

Findings test_submit(const Plan& plan, LoginNode& login) {
  const std::string script = fmt::format(
      ": test\n(unset {}; printf %s {} | sbatch --test-only --ignore-pbs) >&2 ||\n"
      "  {{ status=$?; sinfo -h -p {} -o %t 2>/dev/null; exit $status; }}",
      overriding_variables(plan), shell_quote(plan.request),
      shell_quote(last_value(directives_in(plan), "partition")));
  return objections_in(login.run(script), plan);
}

Findings objections_in(const Answer& answer, const Plan& plan) {
  constexpr int bad_option = 255;
  if (answer.status == 0) {
    return {};
  }
  const Error error = with_secrets_masked(answer.failure("submit the job"), std::span(&plan, 1));
  if (error.kind() != ErrorKind::Other) {
    throw Error(error);
  }
  const std::string message = error.what();
  const std::string words = message.substr(std::min(message.find('\n'), message.size()));
  if (answer.status == bad_option) {
    throw Error(ErrorKind::Refused, "create-refused",
                "this site's sbatch does not take an option" + words,
                "`--dry-run --no-check` shows the script");
  }
  // Slurm says this both of a job that no node suits, and of one whose nodes are out of service.
  const bool suits_no_node = contains(answer.errors, "node configuration is not available") &&
                             are_all_in_service(answer.output);
  // A real submit may be taken in spite of these, and then waits.
  if (!suits_no_node &&
      contains_any(answer.errors, {"not available", "are busy", "accounting/QOS policy"})) {
    return {{.severity = Severity::Note, .message = "Slurm could not start it now" + words}};
  }
  return {{.severity = Severity::Warning, .message = "Slurm would refuse it" + words}};
}

SendOutcome submit_one(const Plan& plan, LoginNode& login) {
  const std::string folder = folder_of(plan);
  // If the key has a job already, the script prints that job's id and stops.
  std::string script =
      fmt::format("if [[ -L {0}/id ]]; then claim {0} \"$(readlink {0}/id)\"; exit; fi\n", folder);
  script += make_folder(plan);
  script += call_sbatch(plan, folder, remove_unless_claimed(folder));
  script += fmt::format("claim {} \"$job\"\n", folder);
  return run_submit(script, std::span(&plan, 1), login).front();
}

std::vector<SendOutcome> submit_each(const std::vector<Plan>& plans, LoginNode& login) {
  constexpr Duration pause_between_submits{50};
  std::vector<SendOutcome> outcomes;
  for (const Plan& plan : plans) {
    if (!outcomes.empty() && would_stop_the_next(outcomes.back())) {
      outcomes.push_back(outcomes.back());
    } else if (is_interrupted()) {
      outcomes.emplace_back(
          NotSent{Error(ErrorKind::Other, "interrupted", "it was interrupted before it was sent")});
    } else {
      outcomes.push_back(submit_one(plan, login));
      const InterruptsHeld held;  // so that the outcomes so far are not lost
      pause_for(outcomes.size() < plans.size() ? pause_between_submits : Duration());
    }
  }
  return outcomes;
}

std::vector<SendOutcome> submit_batch(const std::vector<Plan>& plans,
                                      std::optional<std::size_t> max_running, LoginNode& login) {
  const auto none_sent = [&](const Error& error) {
    return std::vector<SendOutcome>(plans.size(), NotSent{error});
  };
  std::optional<std::string> obstacle;
  try {
    obstacle = why_no_array(plans, login);
  } catch (const Error& error) {
    return none_sent(error);
  }
  if (!obstacle) {
    return submit_array(plans, max_running, login);
  }
  if (max_running) {
    return none_sent(Error(ErrorKind::Refused, "unsupported",
                           "Slurm cannot keep the cap, because " + *obstacle,
                           "leave out `--detach`, or the cap"));
  }
  return submit_each(plans, login);
}

std::vector<SendOutcome> outcomes_of_submit(const Answer& answer, std::span<const Plan> plans) {
  std::vector<SendOutcome> outcomes;
  const Strings ids = split(trim(answer.output), '\n');
  const bool has_every_id = ids.size() == plans.size() && !ids.front().empty();
  if (answer.status == 0 && has_every_id) {
    for (const std::string& id : ids) {
      outcomes.emplace_back(Created{id});
    }
    return outcomes;
  }
  const Error error = with_secrets_masked(answer.failure("submit the job"), plans);
  outcomes.assign(plans.size(), failed_outcome(answer, error));
  return outcomes;
}

std::string adopt_lost_jobs(const std::string& folder_prefix) {
  return data::fill(data::login::adopt_lost_jobs,
                    {{"CLAIM", claim_function()}, {"FOLDER_PREFIX", folder_prefix}});
}

}  // namespace ml_task::slurm
