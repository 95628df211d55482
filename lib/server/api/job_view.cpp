#include "server/api/job_view.hpp"

#include <algorithm>

#include "util/json.hpp"
#include "util/loopback.hpp"

namespace ml_task::server {
namespace {

constexpr const char* mask = "******";

constexpr auto secondary_states = std::to_array<Named<Cause>>({
    {Cause::OutOfMemory, "PodOOMKilled"},
    {Cause::Reclaimed, "PodReclaimed"},
    {Cause::MachineFailure, "MachineFault"},
});

std::string time_text(const std::optional<Time>& time) {
  return time ? format_rfc3339(*time) : "";
}

void add_secondary_state(Json& status, const std::string& state) {
  if (!state.empty()) {
    status["SecondaryState"] = state;
  }
}

Json job_status(const JobRecord& job) {
  Json status{{"State", name_of(state_names, job.state)},
              {"Message", job.ended ? job.verdict->message : ""},
              {"StartTime", time_text(job.started)},
              {"EndTime", time_text(job.ended)},
              {"RetriedTimes", job.earlier_tries}};
  if (job.held_until) {
    status["SecondaryState"] = name_of(state_names, job.state) + "Holding";
    status["HoldingEndTime"] = time_text(job.held_until);
  } else if (job.ended) {
    add_secondary_state(status, name_of(secondary_states, job.verdict->cause));
  }
  const bool was_retried = !job.latest_retry.empty() && job.latest_retry != job.id;
  if (job.retry_at || was_retried) {
    status["RetryTrigger"] = job.retry_trigger();
  }
  return status;
}

State state_after(const Exit& exit) {
  if (exit.cause == Cause::Stopped || exit.cause == Cause::Deadline ||
      exit.cause == Cause::Reclaimed) {
    return State::Stopped;
  }
  const bool has_succeeded = exit.code == 0 && exit.cause == Cause::None;
  return has_succeeded ? State::Completed : State::Failed;
}

Json instance_status(const JobRecord& job, const InstanceRecord& instance) {
  Json status{{"State", name_of(state_names, job.state)}, {"StartTime", time_text(job.started)}};
  if (const std::optional<Exit>& exit = instance.exit) {
    status["State"] = name_of(state_names, state_after(*exit));
    status["EndTime"] = time_text(exit->time);
    status["ExitCode"] = exit->code;
    add_secondary_state(status, name_of(secondary_states, exit->cause));
  }
  return status;
}

Json summary_of(const JobRecord& job, JsonView request) {
  return {{"Id", job.id},
          {"Name", job.spec->name},
          {"Description", request["Description"].text()},
          {"ProjectName",
           request["ProjectName"].has_content() ? request["ProjectName"].text() : "default"},
          {"CreatedBy", job.spec->creator},
          {"CreateTime", format_rfc3339(job.created)},
          {"UpdateTime", format_rfc3339(job.updated)},
          {"InitialId", job.initial_id},
          {"LatestRetriedId", job.latest_retry},
          {"StopReason", job.stop_reason},
          {"Status", job_status(job)},
          {"ResourceConfig", request["ResourceConfig"].json()}};
}

void mask_secrets(Json& runtime) {
  if (runtime.contains("Envs") && runtime["Envs"].is_array()) {
    for (Json& variable : runtime["Envs"]) {
      if (JsonView(variable)["IsPrivate"].flag()) {
        variable["Value"] = mask;
      }
    }
  }
  if (JsonView(runtime)["Image"]["Credential"]["RegistryToken"].has_content()) {
    runtime["Image"]["Credential"]["RegistryToken"] = mask;
  }
}

}  // namespace

Json job_summary(const JobRecord& job) {
  const Json request = Json::parse(job.spec->request);
  return summary_of(job, JsonView(request));
}

Json job_details(const JobRecord& job) {
  Json request = Json::parse(job.spec->request);
  Json details = summary_of(job, JsonView(request));
  mask_secrets(request["RuntimeConfig"]);
  if (request["StorageConfig"].is_object()) {
    request["StorageConfig"].erase("Credential");
  }
  for (const char* const block :
       {"RuntimeConfig", "StorageConfig", "RetryConfig", "ObservableConfig", "DiagnoseConfig"}) {
    if (!request[block].is_null()) {
      details[block] = std::move(request[block]);
    }
  }
  return details;
}

std::vector<Json> instance_views(const JobRecord& job) {
  const Json request = Json::parse(job.spec->request);
  const std::vector<JsonView> roles = JsonView(request)["ResourceConfig"]["Roles"].items();
  std::vector<Json> views;
  for (const InstanceRecord& instance : job.instances) {
    const JsonView role =
        *std::ranges::find(roles, instance.role, [](JsonView one) { return one["Name"].text(); });
    views.push_back({{"Id", job.id + '-' + instance.name()},
                     {"Name", instance.name()},
                     {"Index", std::to_string(instance.index)},
                     {"CreateTime", time_text(job.admitted)},
                     {"ResourceClaim", role["Resource"].json()},
                     {"Ips", {{"PrimaryIp", loopback_address}, {"HostIp", loopback_address}}},
                     {"Status", instance_status(job, instance)}});
  }
  return views;
}

}  // namespace ml_task::server
