#include "server/scheduler/admission.hpp"

#include <algorithm>
#include <cmath>

#include "server/api/api_error.hpp"
#include "util/json.hpp"

namespace ml_task::server {
namespace {

/// A request without a family matches any offer that has no type of GPU.
bool offer_matches(const Size& offer, const Size& wanted) {
  constexpr double rounding = 0.001;
  const bool family_matches =
      wanted.family.empty() ? offer.gpu_type.empty() : offer.family == wanted.family;
  return family_matches && offer.gpus == wanted.gpus &&
         std::abs(offer.cpu - wanted.cpu) < rounding &&
         std::abs(offer.memory_gib - wanted.memory_gib) < rounding;
}

void resolve_flavor(Size& size, const Scenario& scenario, const Queue* queue) {
  const Size* const flavor = scenario.find_flavor(size.id);
  require_valid(flavor != nullptr || queue == nullptr, "InstanceTypeId " + size.id);
  if (flavor != nullptr) {
    size = *flavor;
  }
}

void resolve_flexible_size(Size& size, const Scenario& scenario, const Queue* queue) {
  if (!scenario.allowlisted) {
    throw invalid_parameter("Customized resource spec is not allowed");
  }
  if (queue == nullptr) {
    return;
  }
  // The family decides the type of GPU, whatever the request says.
  if (const Size* const offer = find_in_family(queue->offers, size.family)) {
    size.gpu_type = offer->gpu_type;
  } else if (const Size* const flavor = find_in_family(scenario.flavors, size.family)) {
    size.gpu_type = flavor->gpu_type;
  }
  if (scenario.enforce_offers) {
    const auto matches = [&](const Size& offer) { return offer_matches(offer, size); };
    require_valid(std::ranges::any_of(queue->offers, matches), "FlexibleResourceClaim");
  }
}

}  // namespace

void admit_to_scenario(JobSpec& spec, const Scenario& scenario, bool accepts_any_queue) {
  const Queue* const queue = scenario.find_queue(spec.queue_id);
  if (queue == nullptr && !spec.queue_id.empty() && !accepts_any_queue) {
    throw not_found("resource queue " + spec.queue_id);
  }
  if (spec.priority == 0) {
    spec.priority = queue == nullptr ? default_priority : queue->usual_priority;
  }
  for (RoleSpec& role : spec.roles) {
    if (role.is_flexible) {
      resolve_flexible_size(role.size, scenario, queue);
    } else {
      resolve_flavor(role.size, scenario, queue);
    }
    if (queue != nullptr && !role.zone.empty()) {
      require_valid(role.zone == queue->zone, "ZoneId");
    }
  }
}

void require_within_quota(const JobSpec& spec, const Scenario& scenario) {
  const Queue* const queue = scenario.find_queue(spec.queue_id);
  if (queue != nullptr && !spec.preemptible && !queue->quota_allows(spec.demand())) {
    throw ApiError(400, "QuotaExceeded",
                   "Operation is denied: The requested resources exceed the upper limit");
  }
}

JobSpec spec_of(const EarlierTask& task, const Scenario& scenario) {
  const Json role{{"Name", "worker"},
                  {"Replicas", task.replicas},
                  {"Resource", {{"Type", "Preset"}, {"InstanceTypeId", task.flavor}}}};
  Json resources{{"ResourceQueueId", task.queue_id}, {"Roles", Json::array({role})}};
  const Queue* const queue = scenario.find_queue(task.queue_id);
  resources["Priority"] =
      task.priority.value_or(queue == nullptr ? default_priority : queue->usual_priority);
  if (task.has_reservation) {
    resources["ResourceReservation"] = true;
  }
  const Json runtime{{"Command", "sleep inf"},
                     {"Framework", "Custom"},
                     {"Image", {{"Type", "Public"}, {"Url", "python:3.10"}}}};
  const Json request{
      {"Name", task.name}, {"ResourceConfig", resources}, {"RuntimeConfig", runtime}};
  JobSpec spec = parse_job_spec(JsonView(request));
  spec.creator = task.user;
  admit_to_scenario(spec, scenario, /*accepts_any_queue=*/false);
  return spec;
}

}  // namespace ml_task::server
