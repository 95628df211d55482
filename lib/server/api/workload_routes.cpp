// The actions for dev boxes and services.

#include <fmt/core.h>

#include <algorithm>

#include "server/api/api_error.hpp"
#include "server/api/routes.hpp"
#include "server/scheduler/admission.hpp"
#include "util/random.hpp"

namespace ml_task::server {
namespace {

using Kind = WorkloadRecord::Kind;
using Phase = WorkloadRecord::Phase;

constexpr auto service_states = std::to_array<Named<Phase>>({
    {Phase::Empty, "None"},
    {Phase::Waiting, "Staging"},
    {Phase::Running, "Inservice"},
    {Phase::Stopped, "Stopped"},
});

constexpr auto dev_box_states = std::to_array<Named<Phase>>({
    {Phase::Empty, "Pending"},
    {Phase::Waiting, "Pending"},
    {Phase::Running, "Running"},
    {Phase::Stopped, "Stopped"},
});

WorkloadRecord new_record(Kind kind, const Call& call, const char* name_key) {
  if (!call.body[name_key].has_content()) {
    throw missing_parameter(name_key);
  }
  const char* const prefix = kind == Kind::Service ? "s" : "di";
  return {.id = fmt::format("{}-{}-{}", prefix, format_utc(now(), "%Y%m%d%H%M%S"), random_word(5)),
          .kind = kind,
          .name = call.body[name_key].text(),
          .created = now()};
}

/// Checks the roles as a job's would be checked, and makes the workload wait for their quota.
void claim_resources(WorkloadRecord& record, const Json& roles, JsonView image, Platform& platform,
                     const Call& call) {
  if (!call.body["ResourceQueueId"].has_content()) {
    throw missing_parameter("ResourceQueueId");
  }
  const Json as_job{
      {"ResourceConfig",
       {{"ResourceQueueId", call.body["ResourceQueueId"].json()}, {"Roles", roles}}},
      {"RuntimeConfig", {{"Command", "none"}, {"Framework", "Custom"}, {"Image", image.json()}}}};
  JobSpec spec = parse_job_spec(JsonView(as_job));
  admit_to_scenario(spec, platform.scenario, platform.accepts_any_queue);
  require_within_quota(spec, platform.scenario);
  record.queue_id = spec.queue_id;
  record.demand = spec.demand();
  record.phase = Phase::Waiting;
}

WorkloadRecord record_named_by(const char* key, Kind kind, Platform& platform, const Call& call) {
  const std::string id = call.body[key].text();
  const std::vector<WorkloadRecord>& all = platform.scheduler.workloads();
  const auto found = std::ranges::find(all, id, &WorkloadRecord::id);
  if (found == all.end() || found->kind != kind) {
    throw not_found((kind == Kind::Service ? "service " : "dev instance ") + id);
  }
  return *found;
}

Json view_of(const WorkloadRecord& record) {
  const auto& states = record.kind == Kind::Service ? service_states : dev_box_states;
  Json view{{"Id", record.id},
            {"Name", record.name},
            {"CreateTime", format_rfc3339(record.created)},
            {"Status",
             {{"State", name_of(states, record.phase)},
              {"Message", record.phase == Phase::Waiting ? "waiting for quota" : ""}}}};
  if (record.kind == Kind::DevBox) {
    view.update(
        {{"ResourceQueueId", record.queue_id}, {"ResourceClaim", Json::parse(record.claim)}});
  }
  return view;
}

Json create_dev_instance(Platform& platform, const Call& call) {
  WorkloadRecord record = new_record(Kind::DevBox, call, "Name");
  if (!call.body["Volume"]["Size"].has_content() ||
      !call.body["Volume"]["VolumeTypeId"].has_content()) {
    throw missing_parameter("Volume");
  }
  const Json role{
      {"Name", "box"}, {"Replicas", 1}, {"Resource", call.body["ResourceClaim"].json()}};
  claim_resources(record, Json::array({role}), call.body["Image"], platform, call);
  record.claim = to_compact_json(call.body["ResourceClaim"].json());
  platform.scheduler.save_workload(record);
  return {{"Id", record.id}};
}

Json create_service(Platform& platform, const Call& call) {
  if (!call.body["ResourceGroupId"].has_content()) {
    throw missing_parameter("ResourceGroupId");
  }
  const WorkloadRecord record = new_record(Kind::Service, call, "ServiceName");
  platform.scheduler.save_workload(record);
  return {{"Id", record.id}};
}

Json create_deployment(Platform& platform, const Call& call) {
  WorkloadRecord record = record_named_by("ServiceId", Kind::Service, platform, call);
  const std::vector<JsonView> roles = call.body["Roles"].items();
  if (record.phase != Phase::Empty) {
    throw invalid_parameter("The built-in server takes one deployment for each service.");
  }
  for (const JsonView role : roles) {
    if (!role["ShardNum"].has_content()) {
      throw missing_parameter("Roles.ShardNum");
    }
  }
  claim_resources(record, call.body["Roles"].json(),
                  roles.empty() ? JsonView() : roles.front()["Image"], platform, call);
  platform.scheduler.save_workload(record);
  return {{"DeploymentId", "d" + record.id.substr(1)}, {"ServiceId", record.id}};
}

template <Kind Wanted>
Json get_workload(Platform& platform, const Call& call) {
  return view_of(record_named_by("Id", Wanted, platform, call));
}

template <Kind Wanted>
Json list_workloads(Platform& platform, const Call& call) {
  std::vector<Json> items;
  for (const WorkloadRecord& record : platform.scheduler.workloads()) {
    if (record.kind == Wanted) {
      items.push_back(view_of(record));
    }
  }
  Json listing = listing_of(items, page_of(call.body));
  if (Wanted == Kind::DevBox) {
    listing["List"] = Json(listing["Items"]);
    listing.erase("Items");
  }
  return listing;
}

Json start_dev_instance(Platform& platform, const Call& call) {
  WorkloadRecord record = record_named_by("Id", Kind::DevBox, platform, call);
  if (record.phase != Phase::Running) {
    record.phase = Phase::Waiting;
  }
  platform.scheduler.save_workload(record);
  return {{"Id", record.id}};
}

template <Kind Wanted>
Json stop_workload(Platform& platform, const Call& call) {
  WorkloadRecord record = record_named_by("Id", Wanted, platform, call);
  record.phase = Phase::Stopped;
  platform.scheduler.save_workload(record);
  return {{"Id", record.id}};
}

template <Kind Wanted>
Json delete_workload(Platform& platform, const Call& call) {
  const std::string id = record_named_by("Id", Wanted, platform, call).id;
  platform.scheduler.remove_workload(id);
  return {{"Id", id}};
}

}  // namespace

const Actions& workload_actions() {
  static const Actions actions{{"CreateDevInstance", create_dev_instance},
                               {"GetDevInstance", get_workload<Kind::DevBox>},
                               {"ListDevInstances", list_workloads<Kind::DevBox>},
                               {"StartDevInstance", start_dev_instance},
                               {"StopDevInstance", stop_workload<Kind::DevBox>},
                               {"DeleteDevInstance", delete_workload<Kind::DevBox>},
                               {"CreateService", create_service},
                               {"CreateDeployment", create_deployment},
                               {"GetService", get_workload<Kind::Service>},
                               {"ListServices", list_workloads<Kind::Service>},
                               {"StopService", stop_workload<Kind::Service>},
                               {"DeleteService", delete_workload<Kind::Service>}};
  return actions;
}

}  // namespace ml_task::server
