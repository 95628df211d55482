#include <fmt/core.h>

#include <algorithm>

#include "server/api/api_error.hpp"
#include "server/api/routes.hpp"
#include "util/random.hpp"

namespace ml_task::server {
namespace {

using Phase = WorkloadRecord::Phase;

WorkloadRecord new_record(bool is_service, const Call& call, const char* name_key) {
  if (!call.body[name_key].has_content()) {
    throw missing_parameter(name_key);
  }
  return {.id = fmt::format("{}-{}-{}", is_service ? "s" : "di", format_utc(now(), "%Y%m%d%H%M%S"),
                            random_word(5)),
          .is_service = is_service,
          .name = call.body[name_key].text(),
          .created = now()};
}

/// The roles are checked as a job's would be.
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
  admit_to_scenario(spec, platform.scenario, platform.rehearsal);
  require_within_quota(spec, platform.scenario);
  record.queue_id = spec.queue_id;
  record.demand = spec.demand();
  record.phase = Phase::Waiting;
}

template <bool IsService>
WorkloadRecord record_named_by(const char* key, Platform& platform, const Call& call) {
  const std::vector<WorkloadRecord>& all = platform.scheduler.workloads();
  const auto found = std::ranges::find(all, call.body[key].text(), &WorkloadRecord::id);
  if (found == all.end() || found->is_service != IsService) {
    throw not_found((IsService ? "service " : "dev instance ") + call.body[key].text());
  }
  return *found;
}

Json view_of(const WorkloadRecord& record) {
  const auto states = record.is_service
                          ? std::to_array({"None", "Staging", "Inservice", "Stopped"})
                          : std::to_array({"Pending", "Pending", "Running", "Stopped"});
  Json view{{"Id", record.id},
            {"Name", record.name},
            {"CreateTime", format_rfc3339(record.created)},
            {"Status",
             {{"State", states.at(static_cast<std::size_t>(record.phase))},
              {"Message", record.phase == Phase::Waiting ? "waiting for quota" : ""}}}};
  if (!record.is_service) {
    view.update(
        {{"ResourceQueueId", record.queue_id}, {"ResourceClaim", Json::parse(record.claim)}});
  }
  return view;
}

Json create_dev_instance(Platform& platform, const Call& call) {
  WorkloadRecord record = new_record(false, call, "Name");
  if (!call.body["Volume"]["Size"].has_content() ||
      !call.body["Volume"]["VolumeTypeId"].has_content()) {
    throw missing_parameter("Volume");
  }
  claim_resources(
      record,
      Json::array(
          {{{"Name", "box"}, {"Replicas", 1}, {"Resource", call.body["ResourceClaim"].json()}}}),
      call.body["Image"], platform, call);
  record.claim = to_compact_json(call.body["ResourceClaim"].json());
  platform.scheduler.save_workload(record);
  return {{"Id", record.id}};
}

Json create_service(Platform& platform, const Call& call) {
  if (!call.body["ResourceGroupId"].has_content()) {
    throw missing_parameter("ResourceGroupId");
  }
  const WorkloadRecord record = new_record(true, call, "ServiceName");
  platform.scheduler.save_workload(record);
  return {{"Id", record.id}};
}

Json create_deployment(Platform& platform, const Call& call) {
  WorkloadRecord record = record_named_by<true>("ServiceId", platform, call);
  const std::vector<JsonView> roles = call.body["Roles"].items();
  if (record.phase != Phase::Empty) {
    throw invalid_parameter("The built-in server takes one deployment for each service.");
  }
  claim_resources(record, call.body["Roles"].json(),
                  roles.empty() ? JsonView() : roles.front()["Image"], platform, call);
  platform.scheduler.save_workload(record);
  return {{"DeploymentId", "d" + record.id.substr(1)}, {"ServiceId", record.id}};
}

template <bool IsService>
Json get(Platform& platform, const Call& call) {
  return view_of(record_named_by<IsService>("Id", platform, call));
}

template <bool IsService>
Json list(Platform& platform, const Call& call) {
  std::vector<Json> items;
  for (const WorkloadRecord& record : platform.scheduler.workloads()) {
    if (record.is_service == IsService) {
      items.push_back(view_of(record));
    }
  }
  Json listing = listing_of(items, page_of(call.body));
  if (!IsService) {
    listing["List"] = Json(listing["Items"]);
    listing.erase("Items");
  }
  return listing;
}

template <bool IsService, Phase Next>
Json move_to(Platform& platform, const Call& call) {
  WorkloadRecord record = record_named_by<IsService>("Id", platform, call);
  record.phase = Next == Phase::Waiting && record.phase == Phase::Running ? record.phase : Next;
  platform.scheduler.save_workload(record);
  return {{"Id", record.id}};
}

template <bool IsService>
Json remove(Platform& platform, const Call& call) {
  const std::string id = record_named_by<IsService>("Id", platform, call).id;
  platform.scheduler.remove_workload(id);
  return {{"Id", id}};
}

}  // namespace

const Actions& workload_actions() {
  static const Actions actions{{"CreateDevInstance", create_dev_instance},
                               {"GetDevInstance", get<false>},
                               {"ListDevInstances", list<false>},
                               {"StartDevInstance", move_to<false, Phase::Waiting>},
                               {"StopDevInstance", move_to<false, Phase::Stopped>},
                               {"DeleteDevInstance", remove<false>},
                               {"CreateService", create_service},
                               {"CreateDeployment", create_deployment},
                               {"GetService", get<true>},
                               {"ListServices", list<true>},
                               {"StopService", move_to<true, Phase::Stopped>},
                               {"DeleteService", remove<true>}};
  return actions;
}

}  // namespace ml_task::server
