#include "server/scheduler/scheduler.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <exception>
#include <set>

#include "server/scheduler/verdict.hpp"
#include "server/state_directory.hpp"
#include "util/error.hpp"
#include "util/random.hpp"

namespace ml_task::server {
namespace {

/// One that could not holds nobody up.
bool could_ever_start(const JobSpec& spec, const Queue& queue) {
  return queue.state == "Running" &&
         !(queue.stalls_flavors && !std::ranges::all_of(spec.roles, &RoleSpec::is_flexible)) &&
         (spec.preemptible || !queue.quota || spec.demand().fits_in(*queue.quota));
}

}  // namespace

Scheduler::Scheduler(const Scenario& scenario, Store& store, const StateDirectory& directory,
                     bool execute)
    : scenario_(scenario),
      store_(store),
      directory_(directory),
      execute_(execute),
      simulator_(make_simulator(scenario)),
      executor_(make_executor(directory)),
      workloads_(store.workloads()) {
  for (JobRecord& job : store.live_jobs()) {
    if (job.executes && !execute && !job.held_until) {
      throw Error(ErrorKind::Invalid,
                  fmt::format("{} holds {}, a task that runs real commands",
                              directory.path().native(), job.id),
                  "add `--execute`, or choose another `--state`");
    }
    live_.push_back(std::move(job));
  }
  for (const EarlierTask& task : store.is_new() ? scenario.tasks : std::vector<EarlierTask>()) {
    create(spec_of(task, scenario));
    admit_waiting_jobs();
  }
}

void Scheduler::check(const JobSpec& spec) {
  (execute_ ? executor_ : simulator_)->check(spec);
}

std::string Scheduler::create(JobSpec spec) {
  JobRecord job = new_job(std::make_shared<const JobSpec>(std::move(spec)));
  store_.save({job});
  return live_.emplace_back(std::move(job)).id;
}

void Scheduler::stop(const std::string& id, const std::string& reason) {
  const auto job = std::ranges::find(live_, id, &JobRecord::id);
  if (job == live_.end()) {
    return;
  }
  JobRecord changed = *job;
  changed.held_until.reset();
  changed.retry_at.reset();
  if (changed.stop_reason.empty() && !job->held_until) {
    changed.stop_reason = reason.empty() ? "cancelled" : reason;
  }
  if (!changed.ended) {
    changed.state = State::Stopping;
    changed.verdict =
        changed.verdict.value_or(Verdict{State::Stopped, Cause::Stopped, changed.stop_reason});
    if (!changed.admitted) {
      end_job(changed);
    }
  }
  commit(*job, std::move(changed));
  if (!job->is_live()) {
    live_.erase(job);
  }
}

void Scheduler::remove(const std::string& id) {
  store_.remove(id);
  std::error_code ignored;
  std::filesystem::remove_all(directory_.job_folder(id), ignored);
  std::filesystem::remove(directory_.output_folder(id), ignored);  // only if it is empty
}

void Scheduler::save_workload(const WorkloadRecord& workload) {
  store_.save(workload);
  workloads_ = store_.workloads();
  start_waiting_workloads();
}

void Scheduler::remove_workload(const std::string& id) {
  store_.remove(id);
  workloads_ = store_.workloads();
}

void Scheduler::start_waiting_workloads() {
  for (WorkloadRecord& workload : workloads_) {
    const Queue* const queue = scenario_.find_queue(workload.queue_id);
    if (workload.phase != WorkloadRecord::Phase::Waiting) {
      continue;
    }
    Totals needed = queue == nullptr ? Totals() : allocated(*queue);
    needed += workload.demand;
    if (queue == nullptr || !queue->quota || needed.fits_in(*queue->quota)) {
      workload.phase = WorkloadRecord::Phase::Running;
      store_.save(workload);
    }
  }
}

void Scheduler::tick() {
  std::exception_ptr first_failure;
  const auto attempt = [&](const auto& step) {
    try {
      step();
    } catch (const Error&) {
      first_failure = first_failure ? first_failure : std::current_exception();
    }
  };
  attempt([&] { start_waiting_workloads(); });
  attempt([&] { admit_waiting_jobs(); });
  for (JobRecord& job : live_) {
    attempt([&] { advance(job); });
  }
  live_.remove_if([](const JobRecord& job) { return !job.is_live(); });
  if (first_failure) {
    std::rethrow_exception(first_failure);
  }
}

bool Scheduler::is_busy() const {
  return std::ranges::any_of(live_, [](const JobRecord& job) { return !job.held_until; });
}

Totals Scheduler::allocated(const Queue& queue) const {
  Totals totals = queue.used;
  for (const JobRecord& job : live_) {
    if (job.holds_quota() && !job.spec->preemptible && job.spec->queue_id == queue.id) {
      totals += job.spec->demand();
    }
  }
  for (const WorkloadRecord& workload : workloads_) {
    if (workload.phase == WorkloadRecord::Phase::Running && workload.queue_id == queue.id) {
      totals += workload.demand;
    }
  }
  return totals;
}

double Scheduler::idle_machines(const Queue& queue, const std::string& gpu_type) const {
  const double free =
      queue.quota.value_or(Totals()).gpus[gpu_type] - allocated(queue).gpus[gpu_type];
  double idle =
      queue.idle_machines.contains(gpu_type) ? queue.idle_machines.at(gpu_type) : HUGE_VAL;
  for (const JobRecord& job : live_) {
    idle -= job.holds_quota() && !job.spec->preemptible && job.spec->queue_id == queue.id
                ? job.spec->whole_machines(gpu_type)
                : 0;
  }
  return std::max(std::min(idle, std::floor(free / gpus_per_machine)), 0.0);
}

JobRecord Scheduler::new_job(std::shared_ptr<const JobSpec> spec) const {
  constexpr std::chrono::hours beijing_offset{8};
  JobRecord job{.spec = std::move(spec), .executes = execute_, .created = now(), .updated = now()};
  while (job.id.empty() || store_.find(job.id)) {
    job.id = fmt::format("t-{}-{}", format_utc(job.created + beijing_offset, "%Y%m%d%H%M%S"),
                         random_word(5));
  }
  job.initial_id = job.id;
  return job;
}

void Scheduler::commit(JobRecord& job, JobRecord changed, const std::vector<LogRow>& rows) {
  if (changed != job) {
    changed.updated = changed.state == job.state && !job.ended ? job.updated : now();
    store_.save({changed}, rows);
    job = std::move(changed);
  }
}

/// A job that does not fit holds up those behind it, so that small jobs cannot starve a large one.
void Scheduler::admit_waiting_jobs() {
  std::vector<JobRecord*> waiting;
  for (JobRecord& job : live_) {
    if (job.state == State::Queueing) {
      waiting.push_back(&job);
    }
  }
  std::ranges::stable_sort(waiting, std::greater(),
                           [](const JobRecord* job) { return job->spec->priority; });
  std::set<const Queue*> blocked;
  for (JobRecord* const job : waiting) {
    const Queue* const queue = scenario_.find_queue(job->spec->queue_id);
    if (queue != nullptr && !could_ever_start(*job->spec, *queue)) {
      continue;
    }
    if (queue != nullptr && queue->quota && !job->spec->preemptible &&
        (blocked.contains(queue) || !has_room(*queue, *job))) {
      blocked.insert(queue);
      continue;
    }
    admit(*job);
  }
}

bool Scheduler::has_room(const Queue& queue, const JobRecord& job) const {
  Totals needed = allocated(queue);
  needed += job.spec->demand();
  return needed.fits_in(*queue.quota) &&
         std::ranges::all_of(queue.idle_machines, [&](const auto& idle) {
           return job.spec->whole_machines(idle.first) <= idle_machines(queue, idle.first);
         });
}

void Scheduler::admit(JobRecord& job) {
  JobRecord changed = job;
  changed.state = State::Deploying;
  changed.admitted = now();
  for (const RoleSpec& role : job.spec->roles) {
    for (std::int64_t index = 0; index < role.replicas; ++index) {
      changed.instances.push_back({.role = role.name, .index = index});
    }
  }
  runner_of(job).place(changed);
  commit(job, std::move(changed));
}

void Scheduler::advance(JobRecord& job) {
  if (job.retry_at && now() >= *job.retry_at) {
    retry(job);
  }
  if (job.held_until && now() >= *job.held_until) {
    JobRecord released = job;
    released.held_until.reset();
    commit(job, std::move(released));
  }
  if (job.ended || !job.admitted) {
    return;
  }
  Runner& runner = runner_of(job);
  JobRecord changed = job;
  if (job.state == State::Deploying) {
    const Time starting = now();
    try {
      if (!runner.start(job)) {
        return;
      }
    } catch (const Error& error) {
      changed.verdict = {State::Failed, Cause::None, error.what()};
    }
    changed.state = State::Running;
    changed.started = starting;
  }
  std::vector<LogRow> rows;
  bool all_gone = true;
  for (InstanceRecord& instance : changed.instances) {
    if (!instance.exit) {
      runner.poll(changed, instance, rows);
    }
    all_gone = all_gone && instance.exit;
  }
  changed.verdict = changed.verdict ? changed.verdict : judge(changed);
  if (all_gone) {
    end_job(changed);
  }
  commit(job, std::move(changed), rows);
  if (all_gone) {
    runner.finish(job);
  }
}

void Scheduler::retry(JobRecord& job) {
  JobRecord next = new_job(job.spec);
  next.executes = job.executes;
  next.initial_id = job.initial_id;
  next.earlier_tries = job.earlier_tries + 1;
  std::vector<JobRecord> chain = store_.chain(job.initial_id);
  chain.push_back(next);
  for (JobRecord& link : chain) {
    link.retry_at.reset();
    link.latest_retry = next.id;
    link.updated = now();
  }
  store_.save(chain);
  job = *std::ranges::find(chain, job.id, &JobRecord::id);
  live_.push_back(chain.back());
}

}  // namespace ml_task::server
