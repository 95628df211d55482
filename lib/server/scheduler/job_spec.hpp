#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "server/runner/host_options.hpp"
#include "server/simulation/scenario.hpp"
#include "task/framework.hpp"
#include "util/json_fwd.hpp"

// Reads a CreateJob request, and checks that it is well formed.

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
  std::string volume_by_address;  ///< what that is for the same NAS without its id
  bool read_only = false;
};

/// The member of a stored request that holds what only the older API carries.
inline constexpr const char* older_settings_key = "Older";

/// The parts of a CreateJob request that the server acts on.
struct JobSpec {
  std::string request;  ///< the whole request as JSON, which GetJob returns
  HostOptions host;
  std::string creator;
  bool is_private = false;

  std::string name;
  std::string queue_id;
  std::vector<RoleSpec> roles;
  std::int64_t priority = 0;  ///< zero until admission, if the request has none
  bool has_reservation = false;
  bool preemptible = false;
  Duration deadline{};  ///< zero for no deadline
  Duration holding{};   ///< how long the job keeps its quota after it ends

  std::string command;
  std::string image;
  Framework framework = Framework::Custom;
  Variables variables;
  std::vector<Mount> mounts;
  std::string resumed_job;  ///< the job whose output folder it takes over, if any

  std::int64_t max_retries = 0;
  Duration retry_interval{};
  Strings retry_triggers;

  [[nodiscard]] Totals demand() const;
  /// Returns how many of its instances take every GPU of a machine of that type.
  [[nodiscard]] double whole_machines(const std::string& gpu_type) const;
};

/// Throws ApiError if the request is malformed. For a named flavor, it sets only the size's id.
JobSpec parse_job_spec(JsonView request);

}  // namespace ml_task::server
