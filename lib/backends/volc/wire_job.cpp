#include "backends/volc/wire_job.hpp"

#include <algorithm>

#include "backends/volc/marker.hpp"
#include "backends/volc/wire_task.hpp"
#include "task/task_keys.hpp"

namespace ml_task::volc {
namespace {

constexpr auto job_states = std::to_array<Named<Status>>({
    {Status::Initialized, "Creating"},
    {Status::Queue, "Waiting"},
    {Status::Queue, "Queueing"},
    {Status::Staging, "Deploying"},
    {Status::Running, "Running"},
    {Status::Killing, "Stopping"},
    {Status::Success, "Completed"},
    {Status::SuccessHolding, "Completed"},
    {Status::Failed, "Failed"},
    {Status::FailedHolding, "Failed"},
    {Status::Killed, "Stopped"},
});

constexpr std::string_view copy_reason = "ml_task stopped this in favour of ";
constexpr std::string_view early_stop_reason = "ml_task stopped this trial early";

EndCause cause_of(JsonView wire) {
  const std::string detail = wire["Status"]["SecondaryState"].text();
  if (detail == "PodOOMKilled") {
    return EndCause::OutOfMemory;
  }
  if (detail == "PodReclaimed" || detail.starts_with("PodEvict")) {
    return EndCause::Preempted;
  }
  if (detail == "NodeWentDown" || detail.starts_with("Machine")) {
    return EndCause::MachineFailure;
  }
  if (wire["StopReason"].text() == early_stop_reason) {
    return EndCause::StoppedEarly;
  }
  return wire["StopReason"].text().starts_with("ml_task") ? EndCause::Cancelled : EndCause::Unknown;
}

/// The retry triggers that a job's end could match.
Strings triggers_of(JsonView wire) {
  const JsonView status = wire["Status"];
  Strings triggers{status["RetryTrigger"].text()};
  if (cause_of(wire) == EndCause::Preempted) {
    triggers.emplace_back("InstanceReclaimed");
  } else if (cause_of(wire) == EndCause::MachineFailure) {
    triggers.emplace_back("MachineFailure");
  } else if (status["SecondaryState"].text() == "PodAutoGPUCompacted") {
    triggers.emplace_back("AutoGPUCompacted");
  } else if (status["State"].text() == "Failed") {
    triggers.emplace_back("JobFailed");
  }
  return triggers;
}

Progress progress_from_wire(JsonView wire) {
  const JsonView status = wire["Status"];
  const std::string state = status["State"].text();
  const std::string detail = status["SecondaryState"].text();
  // Instances' states are unpublished, and have been seen in the older words.
  Progress progress{
      .status = value_named(job_states, state)
                    .value_or(value_named(status_names, state).value_or(Status::Unknown)),
      .native_status = state,
      .launched = parse_rfc3339(status["StartTime"].text()),
      .finished = parse_rfc3339(status["EndTime"].text()),
      .cause = cause_of(wire)};
  if (detail == "CompletedHolding") {
    progress.status = Status::SuccessHolding;
  } else if (detail == "FailedHolding") {
    progress.status = Status::FailedHolding;
  }
  Strings reasons;
  for (const std::string& reason : {detail.ends_with("Holding") ? "" : detail,
                                    wire["StopReason"].text(), status["Message"].text()}) {
    if (!reason.empty() && std::ranges::find(reasons, reason) == reasons.end()) {
      reasons.push_back(reason);
    }
  }
  progress.reason = join(reasons, ": ");
  return progress;
}

}  // namespace

Job job_from_wire(JsonView wire) {
  const JsonView resources = wire["ResourceConfig"];
  const std::string id = wire["Id"].text();
  const auto other_job = [&](const char* key) {
    return wire[key].text() == id ? "" : wire[key].text();
  };
  const std::string reason = wire["StopReason"].text();
  MarkedDescription description = split_marker(wire["Description"].text());
  return {.id = id,
          .name = wire["Name"].text(),
          .description = std::move(description.text),
          .queue_id = resources["ResourceQueueId"].text(),
          .creator = wire["CreatedBy"].text(),
          .created = parse_rfc3339(wire["CreateTime"].text()),
          .progress = progress_from_wire(wire),
          .roles = roles_from_wire(resources),
          .preemptible = resources["Preemptible"].flag(),
          .priority = resources["Priority"].integer(),
          .key = std::move(description.key),
          .retry_of = other_job("InitialId"),
          .copy_of = reason.starts_with(copy_reason) ? reason.substr(copy_reason.size()) : "",
          .latest_retry = other_job("LatestRetriedId")};
}

Instance instance_from_wire(JsonView wire, const std::string& job_id) {
  const std::string name = wire["Name"].text();
  const JsonView claim = wire["ResourceClaim"];
  Instance instance{.name = parse_instance_name(name, job_id)
                                .value_or(InstanceName{
                                    .role = name, .index = wire["Index"].integer().value_or(0)}),
                    .flavor = claim["InstanceTypeId"].has_content() ? claim["InstanceTypeId"].text()
                                                                    : custom_flavor,
                    .progress = progress_from_wire(wire)};
  instance.pod_name = job_id + '-' + instance.name.role + '-' + std::to_string(instance.name.index);
  if (instance.progress.has_ended()) {
    instance.exit_code = wire["Status"]["ExitCode"].integer();
  }
  return instance;
}

Strings wire_states(const std::vector<Status>& statuses) {
  Strings states;
  for (const auto& [status, state] : job_states) {
    if (std::ranges::count(statuses, status) > 0 && std::ranges::count(states, state) == 0) {
      states.emplace_back(state);
    }
  }
  return states;
}

Strings known_wire_states() {
  std::vector<Status> statuses;
  std::ranges::transform(job_states, std::back_inserter(statuses), &Named<Status>::value);
  return wire_states(statuses);
}

std::optional<Time> retry_time(JsonView wire) {
  const Job job = job_from_wire(wire);
  const JsonView retry = wire["RetryConfig"];
  const Strings wanted = retry["Triggers"].texts();
  const bool is_wanted = std::ranges::any_of(triggers_of(wire), [&](const std::string& trigger) {
    return std::ranges::count(wanted, trigger) > 0;
  });
  if (!job.progress.has_ended() || !is_wanted || !job.latest_retry.empty() ||
      wire["StopReason"].text().starts_with("ml_task") ||
      wire["Status"]["RetriedTimes"].integer().value_or(0) >=
          retry["MaxRetryTimes"].integer().value_or(0)) {
    return std::nullopt;
  }
  const Time ended =
      job.progress.finished.value_or(parse_rfc3339(wire["UpdateTime"].text()).value_or(Time()));
  return ended + Seconds(retry["IntervalSeconds"].integer().value_or(0));
}

std::string stop_reason_text(const StopReason& reason) {
  if (!reason.copy_of.empty()) {
    return std::string(copy_reason) + reason.copy_of;
  }
  return std::string(reason.is_early_stop ? early_stop_reason : "ml_task cancel");
}

}  // namespace ml_task::volc
