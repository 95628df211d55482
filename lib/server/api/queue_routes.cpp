// The actions that describe queues, their offers and the named flavors.

#include <algorithm>

#include "server/api/api_error.hpp"
#include "server/api/routes.hpp"

namespace ml_task::server {
namespace {

constexpr const char* resource_group_id = "r-20240701000000-group";

const Queue& queue_named_by(const char* key, Platform& platform, const Call& call) {
  const std::string id = call.body[key].text();
  if (id.empty()) {
    throw missing_parameter(key);
  }
  const Queue* const queue = platform.scenario.find_queue(id);
  if (queue == nullptr) {
    throw not_found("resource queue " + id);
  }
  return *queue;
}

Json totals_view(const Totals& totals) {
  double all_gpus = 0;
  Json by_type = Json::array();
  for (const auto& [type, count] : totals.gpus) {
    all_gpus += count;
    by_type.push_back({{"GpuType", type}, {"Count", json_number(count)}});
  }
  return {{"Cpu", json_number(totals.cpu)},
          {"MemoryGiB", json_number(totals.memory_gib)},
          {"GpuCount", json_number(all_gpus)},
          {"GpuCountInfos", std::move(by_type)}};
}

Json queue_view(const Queue& queue, const Platform& platform) {
  Totals allocated = platform.scheduler.allocated(queue);
  Json machines = Json::array();
  Json fragments = Json::array();
  for (const auto& [type, total] : queue.quota.value_or(Totals()).gpus) {
    const double idle = platform.scheduler.idle_machines(queue, type);
    const double free = total - allocated.gpus[type];
    machines.push_back({{"GpuType", type},
                        {"GpuCapacity", gpus_per_machine},
                        {"MachineCount", json_number(idle)}});
    // This is the share of the free GPUs that are not on wholly idle machines.
    const double rate = free > 0 ? 1 - idle * gpus_per_machine / free : 0;
    fragments.push_back({{"GpuType", type}, {"Rate", rate}});
  }
  return {{"Id", queue.id},
          {"Name", queue.name},
          {"Description", "A queue of ml_task's built-in server. Its figures are illustrative."},
          {"ResourceGroupId", resource_group_id},
          {"ZoneIds", Strings{queue.zone}},
          {"Status", {{"State", queue.state}}},
          {"WorkloadInfos",
           Json::array({{{"WorkloadType", "Job"}, {"DefaultPriority", queue.usual_priority}}})},
          {"IsOverQuota", !queue.quota_allows(allocated)},
          {"IdleWholeGpuMachines", std::move(machines)},
          {"GpuFragmentRates", std::move(fragments)},
          {"QuotaCapability", totals_view(queue.quota.value_or(Totals()))},
          {"QuotaAllocated", totals_view(allocated)}};
}

Json size_view(const Size& size, const Strings& zones) {
  Json zone_info = Json::array();
  for (const std::string& zone : zones) {
    zone_info.push_back({{"ZoneId", zone}, {"SupportStatus", "Valid"}});
  }
  return {{"Id", size.id},
          {"Family", size.family},
          {"Kind", size.gpu_type.empty() ? "General" : "GPU"},
          {"Cpu", json_number(size.cpu)},
          {"MemoryMiB", json_number(size.memory_gib * 1024)},
          {"GpuType", size.gpu_type},
          {"GpuCount", size.gpus},
          {"RdmaEniCount", size.rdma_interfaces},
          {"ZoneInfo", std::move(zone_info)}};
}

Json get_queue(Platform& platform, const Call& call) {
  return queue_view(queue_named_by("Id", platform, call), platform);
}

Json list_queues(Platform& platform, const Call& call) {
  const auto allows = [&](const char* filter, const std::string& value) {
    const Strings wanted = call.body[filter].texts();
    return wanted.empty() || std::ranges::count(wanted, value) > 0;
  };
  std::vector<Json> items;
  for (const Queue& queue : platform.scenario.queues) {
    if (contains(queue.name, call.body["NameContains"].text()) && allows("Ids", queue.id) &&
        allows("Status", queue.state) && allows("ZoneIds", queue.zone) &&
        allows("ResourceGroupIds", resource_group_id)) {
      items.push_back(queue_view(queue, platform));
    }
  }
  return listing_of(items, page_of(call.body));
}

Json get_resource_group(Platform& platform, const Call& call) {
  if (call.body["Id"].text() != resource_group_id) {
    throw not_found("resource group " + call.body["Id"].text());
  }
  return {{"Id", resource_group_id},
          {"StorageConfig", {{"Vepfs", {{"FileSystemIds", platform.scenario.file_systems}}}}}};
}

Json list_claim_options(Platform& platform, const Call& call) {
  const Queue& queue = queue_named_by("ResourceQueueId", platform, call);
  Json items = Json::array();
  for (const Size& offer : queue.offers) {
    Totals needed = platform.scheduler.allocated(queue);
    needed += {offer.cpu, offer.memory_gib, {{offer.gpu_type, static_cast<double>(offer.gpus)}}};
    Json& item = items.emplace_back(size_view(offer, {queue.zone}));
    item["ZoneInfo"][0].update(
        {{"PriceByHour", offer.price_per_hour},
         {"StockStatus", queue.quota_allows(needed) ? "InStock" : "OutOfStock"}});
  }
  return {{"Items", std::move(items)}};
}

Json list_instance_types(Platform& platform, const Call& call) {
  Strings zones;
  for (const Queue& queue : platform.scenario.queues) {
    if (std::ranges::count(zones, queue.zone) == 0) {
      zones.push_back(queue.zone);
    }
  }
  Json items = Json::array();
  for (const Size& flavor : platform.scenario.flavors) {
    if (contains(flavor.id, call.body["NameContains"].text())) {
      Json item = size_view(flavor, zones);
      item["PriceByHour"] = flavor.price_per_hour;
      items.push_back(std::move(item));
    }
  }
  return {{"Items", std::move(items)}};
}

}  // namespace

const Actions& queue_actions() {
  static const Actions actions{{"GetResourceQueue", get_queue},
                               {"ListResourceQueues", list_queues},
                               {"GetResourceGroup", get_resource_group},
                               {"ListResourceClaimOptions", list_claim_options},
                               {"ListInstanceTypes", list_instance_types}};
  return actions;
}

}  // namespace ml_task::server
