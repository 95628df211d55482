#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "server/runner/host_options.hpp"
#include "server/simulation/scenario.hpp"
#include "task/framework.hpp"
#include "util/json_fwd.hpp"

namespace ml_task {
class JsonView;
}

namespace ml_task::server {

struct RoleSpec {
  std::string name;
  std::int64_t replicas = 0;
  bool is_flexible = false;
  std::string zone;
  Size size;
};

struct Mount {
  std::string path;
  std::string volume;  ///< a relative path that is the same for every mount of the same data
  bool read_only = false;
};

/// The member of a stored request that holds what only the older API carries.
inline constexpr const char* older_settings_key = "Older";

/// What a CreateJob asks for, as far as the server acts on it.
struct JobSpec {
  std::string request;  ///< all of it, to be given back
  HostOptions host;
  std::string creator;
  bool is_private = false;

  std::string name;
  std::string queue_id;
  std::vector<RoleSpec> roles;
  std::int64_t priority = 0;
  bool preemptible = false;
  Duration deadline{};  ///< zero: none
  Duration holding{};

  std::string command;
  std::string image;
  Framework framework = Framework::Custom;
  Variables variables;
  std::vector<Mount> mounts;

  std::int64_t max_retries = 0;
  Duration retry_interval{};
  Strings retry_triggers;

  [[nodiscard]] Totals demand() const;
  /// How many of its instances take every GPU of a machine of that type.
  [[nodiscard]] double whole_machines(const std::string& gpu_type) const;
};

/// Throws ApiError if the request is malformed. A named flavor's size holds only its id.
JobSpec parse_job_spec(JsonView request);

/// Fills in the roles' sizes, or throws ApiError if the scenario's platform would refuse the job.
/// A rehearsal takes a job for a queue that it lacks, and checks nothing of it.
void admit_to_scenario(JobSpec& spec, const Scenario& scenario, bool rehearsal);

/// Throws ApiError for a job that is above its queue's whole quota.
void require_within_quota(const JobSpec& spec, const Scenario& scenario);

JobSpec spec_of(const EarlierTask& task, const Scenario& scenario);

}  // namespace ml_task::server
