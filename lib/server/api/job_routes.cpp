// The actions that create, list, change, stop and delete jobs.

#include <algorithm>

#include "server/api/api_error.hpp"
#include "server/api/job_view.hpp"
#include "server/api/routes.hpp"

namespace ml_task::server {
namespace {

void stop_if_dry_run(const Call& call) {
  if (call.body["DryRun"].flag()) {
    throw ApiError(400, "DryRunOperation", "The request would have succeeded, but DryRun is set.");
  }
}

std::optional<Time> time_filter(const Call& call, const std::string& key) {
  const std::optional<Time> time = parse_rfc3339(call.body[key].text());
  if (!time && call.body[key].has_content()) {
    throw invalid_parameter(key + " must be an RFC 3339 time.");
  }
  return time;
}

Json with_renamed_state(Json job, const Scenario& scenario) {
  Json& state = job["Status"]["State"];
  const auto renamed = scenario.renamed_states.find(state.get<std::string>());
  if (renamed != scenario.renamed_states.end()) {
    state = renamed->second;
  }
  return job;
}

/// The platform also has two states that this server's jobs never enter.
bool is_platform_state(const std::string& name) {
  return value_named(state_names, name) || name == "Creating" || name == "Waiting";
}

Json create_job(Platform& platform, const Call& call) {
  Json request = call.body.json();
  request.erase(older_settings_key);
  const JsonView board = call.body["ObservableConfig"]["TensorboardStorage"];
  if (board.has_content() && !board["MountPath"].has_content()) {
    throw missing_parameter("TensorboardStorage.MountPath");
  }
  const JsonView resources = call.body["ResourceConfig"];
  if (resources["ResourceReservationPlanId"].has_content() &&
      resources["ResourceQueueId"].has_content()) {
    throw invalid_parameter("ResourceReservationPlanId takes the place of ResourceQueueId.");
  }
  JobSpec spec = accept_job(std::move(request), platform, call);
  stop_if_dry_run(call);
  return {{"Id", platform.scheduler.create(std::move(spec))}};
}

Json get_job(Platform& platform, const Call& call) {
  return with_renamed_state(job_details(job_named_by("Id", platform, call)), platform.scenario);
}

Json list_jobs(Platform& platform, const Call& call) {
  JobQuery query{.user = call.user,
                 .state = call.body["State"].text(),
                 .name_part = call.body["NameContains"].text(),
                 .queue_id = call.body["ResourceQueueId"].text(),
                 .priority = call.body["Priority"].integer(),
                 .created_after = time_filter(call, "CreateTimeAfter"),
                 .created_before = time_filter(call, "CreateTimeBefore"),
                 .updated_after = time_filter(call, "UpdateTimeAfter"),
                 .updated_before = time_filter(call, "UpdateTimeBefore"),
                 .oldest_first = call.body["SortOrder"].text() == "Ascend",
                 .page = page_of(call.body)};
  if (call.body["State"].has_content() && !is_platform_state(query.state)) {
    throw invalid_parameter("State must be one of the job states.");
  }
  if (const Duration lag = platform.scenario.listing_lag; lag > Duration()) {
    query.created_before = std::min(query.created_before.value_or(now()), now() - lag);
  }
  const bool is_renamed = platform.scenario.renamed_states.contains(query.state);
  const JobListing listing = is_renamed ? JobListing() : platform.store.list(query);
  Json items = Json::array();
  for (const JobRecord& job : listing.jobs) {
    items.push_back(with_renamed_state(job_summary(job), platform.scenario));
  }
  return listing_of(std::move(items), listing.total, query.page);
}

Json list_job_instances(Platform& platform, const Call& call) {
  std::vector<Json> instances = instance_views(job_named_by("JobId", platform, call));
  const Strings ids = call.body["InstanceIds"].texts();
  const std::string state = call.body["State"].text();
  std::erase_if(instances, [&](const Json& json) {
    const JsonView instance(json);
    const bool id_matches = ids.empty() || std::ranges::count(ids, instance["Id"].text()) > 0;
    const bool state_matches = state.empty() || instance["Status"]["State"].text() == state;
    return !id_matches || !state_matches;
  });
  return listing_of(instances, page_of(call.body));
}

Json stop_job(Platform& platform, const Call& call) {
  const JobRecord job = job_named_by("Id", platform, call);
  if (!job.is_live() || (job.retry_at && platform.scenario.retries_are_certain)) {
    throw ApiError(400, "InvalidState", "The job has already ended.");
  }
  stop_if_dry_run(call);
  platform.scheduler.stop(job.id, call.body["Reason"].text());
  return {{"Id", job.id}};
}

/// What the request leaves out stays as it is.
Json update_job(Platform& platform, const Call& call) {
  const JobRecord job = job_named_by("Id", platform, call);
  Json request = Json::parse(job.spec->request);
  for (const std::string& key : call.body.keys()) {
    if (key == "Description") {
      request[key] = call.body[key].json();
    } else if (key != "Id" && key != "DryRun" && key != "ResourceConfig") {
      throw invalid_parameter("The built-in server cannot change " + key + ".");
    }
  }
  const JsonView resources = call.body["ResourceConfig"];
  for (const std::string& key : resources.keys()) {
    require_valid(key == "Priority" || key == "MaxRuntimeSeconds", "ResourceConfig." + key);
    if (job.ended) {
      throw ApiError(400, "InvalidState", "The job has already ended.");
    }
    request["ResourceConfig"][key] = resources[key].json();
  }
  const JobSpec asked = parse_job_spec(JsonView(request));
  stop_if_dry_run(call);

  JobSpec spec = *job.spec;
  spec.request = asked.request;
  spec.deadline = asked.deadline;
  if (asked.priority > 0) {
    spec.priority = asked.priority;
  }
  platform.scheduler.update(job, std::move(spec));
  return {{"Id", job.id}};
}

Json delete_job(Platform& platform, const Call& call) {
  const JobRecord job = job_named_by("Id", platform, call);
  if (job.is_live()) {
    throw ApiError(400, "CustomTaskNotInTerminalState", "The job has not ended. Stop it first.");
  }
  platform.scheduler.remove(job.id);
  return {{"Id", job.id}};
}

}  // namespace

const Actions& job_actions() {
  static const Actions actions{{"CreateJob", create_job}, {"GetJob", get_job},
                               {"ListJobs", list_jobs},   {"ListJobInstances", list_job_instances},
                               {"StopJob", stop_job},     {"DeleteJob", delete_job},
                               {"UpdateJob", update_job}};
  return actions;
}

}  // namespace ml_task::server
