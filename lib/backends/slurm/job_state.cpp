#include "backends/slurm/job_state.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sbatch/values.hpp"

namespace ml_task::slurm {
namespace {

struct StateMeaning {
  std::string_view state;
  Status status;
  EndCause cause = EndCause::Unknown;
  std::string_view reason;
};

/// Where a job has several rows, the one that is earliest here stands for it.
constexpr auto states = std::to_array<StateMeaning>({
    {"RUNNING", Status::Running},
    {"RESIZING", Status::Running},
    {"SIGNALING", Status::Running},
    {"SUSPENDED", Status::Running, {}, "it is suspended"},
    {"STOPPED", Status::Running, {}, "it is stopped by a signal"},
    {"CONFIGURING", Status::Staging},
    {"PENDING", Status::Queue},
    {"REQUEUED", Status::Queue},
    {"REQUEUE_FED", Status::Queue},
    {"REQUEUE_HOLD", Status::Queue},
    {"RESV_DEL_HOLD", Status::Queue},
    {"SPECIAL_EXIT", Status::Queue},
    {"STAGE_OUT", Status::Killing},
    {"COMPLETING", Status::Killing},
    {"OUT_OF_MEMORY", Status::Failed, EndCause::OutOfMemory, "it ran out of memory"},
    {"NODE_FAIL", Status::Failed, EndCause::MachineFailure, "a node failed"},
    {"BOOT_FAIL", Status::Failed, EndCause::MachineFailure, "a node did not boot"},
    {"FAILED", Status::Failed},
    {"TIMEOUT", Status::Killed, EndCause::Deadline, "the task reached its deadline"},
    {"DEADLINE", Status::Killed, {}, "it could not finish before its `--deadline`"},
    {"PREEMPTED", Status::Killed, EndCause::Preempted, "it was preempted"},
    {"CANCELLED", Status::Killed, EndCause::Cancelled, "cancelled"},
    {"COMPLETED", Status::Success},
});

struct WaitMeaning {
  std::string_view part;  ///< of Slurm's reason
  std::string_view code;
  std::string_view words;
};

/// The first that matches applies.
constexpr auto waits = std::to_array<WaitMeaning>({
    {"PartitionTimeLimit", "never-fits",
     "it will never start, since its time is above the partition's limit"},
    {"PartitionNodeLimit", "never-fits",
     "it will never start, since the partition does not allow its number of nodes"},
    {"PartitionConfig", "never-fits",
     "it will never start, since the partition cannot give what it asks for"},
    {"DependencyNeverSatisfied", "never-fits",
     "it will never start, since the job that it depends on did not end as required"},
    {"BadConstraints", "never-fits",
     "it will never start, since no node has the features that it asks for"},
    {"PerJob", "never-fits",
     "it will never start, since it is above a limit on one job of this account or QOS"},
    {"Invalid", "never-fits", "it will never start, since its account or QOS is not valid"},
    {"NotAllowed", "never-fits",
     "it will never start, since its account or QOS may not use this partition"},
    {"JobHeldUser", "held", "it is held, until you run `scontrol release`"},
    {"Held", "held", "it is held, until an administrator releases it"},
    {"JobArrayTaskLimit", "behind-others",
     "as many of its job array are running as the cap allows"},
    {"Priority", "behind-others", "jobs of higher priority are ahead of it"},
    {"Resources", "short-of-quota", "it is next in line, and waits for nodes to come free"},
    {"Dependency", "dependency", "it waits for another job to end"},
    {"BeginTime", "begin-time", "it waits for its start time, as after a retry"},
    {"QOS", "short-of-quota",
     "a quota of its QOS is in use; that usually clears when other jobs end"},
    {"Assoc", "short-of-quota",
     "a quota of its account is in use; that usually clears when other jobs end"},
    {"PerAccount", "short-of-quota",
     "a quota of its account is in use; that usually clears when other jobs end"},
    {"PartitionDown", "queue-paused", "the partition is down"},
    {"PartitionInactive", "queue-paused", "the partition is inactive"},
    {"Reservation", "nodes-unavailable", "it waits for a reservation"},
    {"Node", "nodes-unavailable", "the nodes that it needs are out of service or reserved"},
});

const StateMeaning* meaning_of(std::string_view state) {
  return std::ranges::find(states, state, &StateMeaning::state);
}

std::optional<Time> time_in(const std::string& text) {
  const std::optional<std::int64_t> seconds = parse_integer(text);
  return seconds > 0 && seconds < 100'000'000'000 ? std::optional(Time(Seconds(*seconds)))
                                                  : std::nullopt;
}

/// Reads `gres:gpu:2`, `gres/gpu:2`, `gpu:2`, and `cpu=1,gres/gpu=2`, which is for all nodes.
Role role_in(const Strings& fields) {
  const std::int64_t nodes = std::max<std::int64_t>(parse_integer(fields[8]).value_or(1), 1);
  ResourceSpec spec{
      .cpu = parse_number(fields[9]).value_or(0) / static_cast<double>(nodes),
      .memory_gib =
          sbatch::parse_memory(fields[10]).value_or(parse_gibibytes(fields[10]).value_or(0))};
  const bool is_total = contains(fields[11], "cpu=");
  for (const std::string& item : split(fields[11], ',')) {
    const bool has_prefix = item.starts_with("gres");
    for (const auto& [card, count] : sbatch::parse_gres(
             has_prefix || !is_total
                 ? replace_all(item.substr(has_prefix ? std::min<std::size_t>(5, item.size()) : 0),
                               "=", ":")
                 : "")) {
      spec.family = card;
      spec.gpus = is_total ? count / nodes : count;
    }
  }
  return {.name = "worker", .replicas = nodes, .resources = spec};
}

/// For a job that Slurm has forgotten.
Progress progress_in(const Record& record) {
  if (record.end && !record.stopped) {
    return {.status = record.end->detail.starts_with('0') ? Status::Success : Status::Failed,
            .native_status = "forgotten",
            .finished = record.end->time};
  }
  if (record.cancelled || record.stopped) {
    return {.status = Status::Killed,
            .native_status = "forgotten",
            .reason = record.cancelled ? "cancelled" : "Slurm stopped it, and no longer knows why",
            .finished = (record.stopped ? record.stopped : record.cancelled)->time,
            .cause = record.cancelled ? EndCause::Cancelled : EndCause::Unknown};
  }
  return {.status = Status::Failed,
          .native_status = "forgotten",
          .reason = "its outcome is unknown: Slurm no longer has the job, and it left no result"};
}

Progress progress_in(const std::vector<Row>& rows) {
  // A state that is not known may be a live one, so it comes first.
  const Row& row = *std::ranges::min_element(rows, {}, [](const Row& one) {
    return meaning_of(one.state) == states.end() ? -1 : meaning_of(one.state) - states.begin();
  });
  const StateMeaning meaning = meaning_of(row.state) == states.end()
                                   ? StateMeaning{.status = Status::Unknown}
                                   : *meaning_of(row.state);
  Progress progress{.status = meaning.status,
                    .native_status = row.state,
                    .reason = std::string(meaning.reason),
                    .cause = meaning.cause};
  if (meaning.status == Status::Queue) {
    const auto* const wait = std::ranges::find_if(
        waits, [&](const WaitMeaning& one) { return contains(row.reason, one.part); });
    progress.reason = row.reason == "None" || contains(row.reason, ":0") ? "" : row.reason;
    progress.obstacle = wait == waits.end()
                            ? std::nullopt
                            : std::optional(Finding{.code = std::string(wait->code),
                                                    .message = std::string(wait->words)});
    return progress;
  }
  if (row.reason == "JobLaunchFailure" || row.reason == "0:53") {
    progress.reason = "Slurm could not start it; the folder for its output may be missing";
  }
  progress.launched = row.started;
  progress.finished =
      progress.has_ended() ? std::ranges::max(rows, {}, &Row::ended).ended : std::nullopt;
  return progress;
}

void add_record(const Record& record, Progress& progress) {
  progress.launched = record.start && progress.status != Status::Queue
                          ? std::optional(record.start->time)
                          : std::nullopt;
  if (progress.status == Status::Killing && !record.cancelled && !record.stopped) {
    progress.status = record.start ? Status::Running : Status::Queue;  // only clearing up
  }
  if (!record.end || record.end->detail.starts_with('0') ||
      (progress.status != Status::Failed && progress.status != Status::Success) ||
      progress.cause != EndCause::Unknown) {
    return;
  }
  const std::string reason = record.end->detail.substr(record.end->detail.find(' ') + 1);
  const StateMeaning& meaning = *meaning_of(reason == "deadline" ? "TIMEOUT" : "FAILED");
  progress.status = meaning.status;
  progress.cause = meaning.cause;
  progress.reason = meaning.reason.empty() ? reason : meaning.reason;
}

}  // namespace

bool Row::is_final() const {
  return meaning_of(state) != states.end() &&
         Progress{.status = meaning_of(state)->status}.has_ended();
}

std::vector<Row> parse_rows(std::string_view printed) {
  constexpr std::size_t name_field = 12;
  std::vector<Row> rows;
  for (const std::string& line : split(printed, '\n')) {
    const Strings fields = split(line, '|');
    if (fields.size() > name_field) {
      rows.push_back({.id = fields[0],
                      .state = fields[1].substr(0, fields[1].find(' ')),
                      .reason = fields[2],
                      .submitted = time_in(fields[3]),
                      .started = time_in(fields[4]),
                      .ended = time_in(fields[5]),
                      .user = fields[6],
                      .partition = fields[7],
                      .role = role_in(fields),
                      .name = join({fields.begin() + name_field, fields.end()}, "|")});
    }
  }
  return rows;
}

Job job_of(const std::string& id, const Record* record, const std::vector<Row>& rows) {
  Job job{.id = id, .progress = rows.empty() ? progress_in(*record) : progress_in(rows)};
  if (!rows.empty()) {
    job.name = rows.front().name;
    job.queue_id = rows.front().partition;
    job.creator = rows.front().user;
    job.created = rows.front().submitted;
    job.roles = {rows.front().role};
  }
  if (record != nullptr) {
    job.name = record->task.name;
    job.description = record->task.description;
    job.queue_id = rows.empty() ? record->task.queue_id : job.queue_id;
    job.creator = record->user;
    job.created = record->created;
    job.roles = is_batch_script(record->task) && !rows.empty() ? job.roles : record->task.roles;
    job.key = record->key;
    job.copy_of = record->cancelled ? record->cancelled->detail : "";
    add_record(*record, job.progress);
    if (record->is_stopped_early && job.progress.status == Status::Killed) {
      job.progress.cause = EndCause::StoppedEarly;
      job.progress.reason = "ml_task stopped this trial early";
    }
  }
  return job;
}

}  // namespace ml_task::slurm
