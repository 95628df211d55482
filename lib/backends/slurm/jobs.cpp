#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "backends/slurm/batch_script.hpp"
#include "backends/slurm/job_reader.hpp"
#include "backends/slurm/review.hpp"
#include "backends/slurm/services.hpp"
#include "backends/slurm/submission.hpp"
#include "data/files.hpp"
#include "data/fill.hpp"
#include "shell/quoting.hpp"
#include "task/launch_variables.hpp"
#include "util/interrupt.hpp"

namespace ml_task::slurm {
namespace {

using Readings = std::vector<JobReader::Reading>;

/// Between one sbatch and the next.
constexpr Duration pace{50};

std::vector<Job> jobs_in(Readings readings) {
  std::vector<Job> jobs;
  std::ranges::transform(readings, std::back_inserter(jobs),
                         [](JobReader::Reading& one) { return std::move(one.job); });
  return jobs;
}

/// `exits` has a line of "MILLISECONDS CODE NAME" for each instance that has ended by itself.
Instance instance_of(const Job& job, InstanceName name, const Strings& exits) {
  Instance instance{.name = std::move(name), .progress = job.progress};
  instance.progress.reason.clear();
  if (job.progress.has_ended() && !job.progress.has_succeeded()) {
    instance.progress.status = Status::Killed;
  }
  for (const std::string& line : exits) {
    if (const Strings words = split(line, ' '); words.size() == 3 &&
                                                words[2] == instance.name.text() &&
                                                instance.exit_code.value_or(0) == 0) {
      instance.exit_code = parse_integer(words[1]);
      instance.progress.finished = from_unix_ms(parse_integer(words[0]).value_or(0));
      const bool was_stopped =
          job.progress.status == Status::Killed || job.progress.has_succeeded();
      instance.progress.status = instance.exit_code == 0
                                     ? Status::Success
                                     : (was_stopped ? Status::Killed : Status::Failed);
    }
  }
  return instance;
}

class SlurmJobs final : public Jobs {
 public:
  SlurmJobs(LoginNode& login, const SlurmSite& site) : login_(login), site_(site) {}

  [[nodiscard]] Findings review(const Task& task) const override {
    return review_task(task, site_);
  }

  [[nodiscard]] Plan plan(const Task& task, const QueueFacts& queue,
                          const SubmitKey& key) const override {
    Task placed = task;
    placed.queue_id = queue.id;
    placed.queue_name.clear();
    const Nodes nodes = queue.nodes() != nullptr ? *queue.nodes() : Nodes();
    const std::string script = batch_script(placed, nodes, site_, key);
    return {.task = std::move(placed), .key = key, .request = script, .preview = script};
  }

  SendOutcome send(const Plan& plan) override { return submit_one(plan, login_); }

  std::vector<SendOutcome> send_all(const std::vector<Plan>& plans) override {
    std::vector<SendOutcome> outcomes;
    for (const Plan& plan : plans) {
      // What stopped one would stop the rest.
      if (!outcomes.empty() && std::holds_alternative<NotSent>(outcomes.back())) {
        outcomes.push_back(outcomes.back());
      } else if (is_interrupted()) {
        outcomes.emplace_back(
            NotSent{Error(ErrorKind::Other, "it was interrupted before it was sent")});
      } else {
        outcomes.push_back(send(plan));
        const InterruptsHeld held;  // so that the outcomes so far are not lost
        pause_for(outcomes.size() < plans.size() ? pace : Duration());
      }
    }
    return outcomes;
  }

  std::vector<SendOutcome> send_batch(const std::vector<Plan>& plans,
                                      std::optional<std::size_t> max_running) override {
    std::vector<SendOutcome> outcomes;
    try {
      if (const std::optional<std::string> reason = why_no_array(plans, login_);
          reason && max_running) {
        throw Error(ErrorKind::Refused, "Slurm cannot keep the cap, because " + *reason,
                    "leave out `--detach`, or the cap");
      } else if (reason) {
        return send_all(plans);
      }
    } catch (const Error& error) {
      outcomes.assign(plans.size(), NotSent{error});
      return outcomes;
    }
    return submit_array(plans, max_running, login_);
  }

  /// A key lasts until its task is deleted.
  std::vector<Job> find(const std::string& task_name, Time /*since*/) override {
    const std::string prefix = folder_prefix(task_name);
    std::vector<Job> found = jobs_in(reader_.read_selected(
        adopt_lost_jobs(prefix) +
            fmt::format(
                R"([[ ! -d tasks ]] || find tasks -mindepth 2 -maxdepth 2 -path '{}*/id' -printf 'jobs/%l\n')",
                prefix),
        [&](const Record& record) { return record.task.name == task_name; }));
    // One whose record cannot be read still has its folder, so its key cannot start a second job.
    std::erase_if(found, [](const Job& job) { return !job.key; });
    std::ranges::sort(found, {}, [](const Job& job) { return std::tie(job.created, job.id); });
    return found;
  }

  std::vector<Job> status(const Strings& ids) override { return jobs_in(reader_.read(ids)); }
  /// A retry keeps the job's id, so a job that has ended has none to come.
  std::optional<Time> expected_retry(const std::string& /*id*/) override { return std::nullopt; }

  /// Only the tasks of this `WorkDir`, so that a filter never cancels the user's other jobs.
  std::vector<Job> list(const JobFilter& filter) override {
    const bool wants_ended =
        filter.statuses.empty() || std::ranges::any_of(filter.statuses, [](Status status) {
          return status >= Status::Success && status != Status::Unknown;
        });
    const std::string selection =
        wants_ended ? "[[ ! -d jobs ]] || find jobs -mindepth 1 -maxdepth 1"
                    : "squeue -h -a -r --me -o jobs/%i | sed 's/+.*//; p; s/_.*//' | sort -u";
    std::vector<Job> jobs =
        filter.includes_everybodys
            ? reader_.occupants(filter.queue_id)
            : jobs_in(reader_.read_selected(
                  adopt_lost_jobs("tasks/") + selection, [&](const Record& record) {
                    return contains(record.task.name, filter.name_part) &&
                           (!filter.since || record.created >= *filter.since);
                  }));
    std::erase_if(jobs, [&](const Job& job) { return !filter.accepts(job); });
    if (!filter.includes_everybodys) {
      // A job whose record cannot be read has come this far whatever its name.
      std::erase_if(jobs, [&](const Job& job) { return !contains(job.name, filter.name_part); });
    }
    std::ranges::stable_sort(jobs, std::greater(), &Job::created);
    jobs.erase(jobs.begin(),
               jobs.begin() + static_cast<std::ptrdiff_t>(std::min(jobs.size(), filter.offset)));
    jobs.resize(std::min(jobs.size(), filter.limit.value_or(jobs.size())));
    return jobs;
  }

  std::vector<JobDetails> describe(const Strings& ids) override {
    std::vector<JobDetails> all;
    for (const auto& [job, record, unreadable] : reader_.read(ids)) {
      const std::string missing = unreadable ? "its record cannot be read: " + unreadable->reason
                                             : "ml_task did not submit it";
      all.push_back(
          record ? JobDetails{job, record->task}
                 : JobDetails{job,
                              {.name = job.name, .queue_id = job.queue_id, .roles = job.roles},
                              {"its script, since " + missing}});
    }
    return all;
  }

  std::vector<Instance> instances(const std::string& id) override {
    const auto [job, record, unreadable] = reader_.read({id}).front();
    const Strings exits = split(login_.run(fmt::format("cat jobs/{}/exits/*", id)).output, '\n');
    const Strings nodes = record && record->start ? split(record->start->detail, ' ') : Strings();
    std::vector<Instance> found;
    for (const Role& role : job.progress.launched ? job.roles : std::vector<Role>()) {
      for (std::int64_t index = 0; index < role.replicas; ++index) {
        const std::string node = found.size() < nodes.size() ? nodes[found.size()] : "";
        found.emplace_back(instance_of(job, {role.name, index}, exits)).pod_name = node;
      }
    }
    return found;
  }

  Failures stop(const Strings& ids, const StopReason& reason) override {
    reader_.forget_answers();
    const std::vector<JobOrError> answers = status_of_each(ids);
    Failures failures(ids.size());
    std::vector<std::size_t> live;
    Strings live_ids;
    for (std::size_t i = 0; i < ids.size(); ++i) {
      if (const Error* const error = std::get_if<Error>(&answers[i])) {
        failures[i] = *error;
      } else if (!std::get<Job>(answers[i]).progress.has_ended()) {
        live.push_back(i);
        live_ids.push_back(ids[i]);
      }
    }
    if (!live.empty() && scancel(live_ids, reason)) {
      // One command for them all does not say which of them it failed for.
      for (const std::size_t i : live) {
        failures[i] = scancel({ids[i]}, reason);
      }
    }
    reader_.forget_answers();
    return failures;
  }

  /// It leaves the task's output, if it has any: that may be all there is of a week's work.
  void remove(const std::string& id) override {
    const auto [job, record, unreadable] = reader_.read({id}).front();
    if (unreadable) {
      throw unreadable_record(id, *unreadable);
    }
    if (!record || !job.progress.has_ended()) {
      throw Error(ErrorKind::Other,
                  fmt::format("task {} {}", id,
                              record ? "has not ended"
                                     : "is only in Slurm's own records, which cannot be deleted"),
                  record
                      ? fmt::format("its status is {}; cancel it first", job.progress.status_word())
                      : "");
    }
    const Answer answer = login_.run(data::fill(data::login::delete_task, {{"ID", id}}));
    static_cast<void>(answer.require("delete task " + id));
  }

 private:
  /// Cancels jobs that exist, and notes why in their folders. Returns any failure.
  std::optional<Error> scancel(const Strings& ids, const StopReason& reason) {
    try {
      const char* const events = reason.is_early_stop ? "hopeless cancelled" : "cancelled";
      Answer answer = login_.run(data::fill(
          data::login::cancel_jobs,
          {{"IDS", join(ids, " ")}, {"EVENTS", events}, {"COPY_OF", shell_quote(reason.copy_of)}}));
      // scancel exits 0 even when it may not cancel a job.
      if (contains(answer.errors, "ermission denied")) {
        answer.status = 1;
      }
      static_cast<void>(answer.require("cancel task " + join(ids, ", ")));
    } catch (const Error& error) {
      return error;
    }
    return std::nullopt;
  }

  LoginNode& login_;
  const SlurmSite& site_;
  JobReader reader_{login_};
};

}  // namespace

std::unique_ptr<Jobs> make_jobs(LoginNode& login, const SlurmSite& site) {
  return std::make_unique<SlurmJobs>(login, site);
}

}  // namespace ml_task::slurm
