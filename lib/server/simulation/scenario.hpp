#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "document/diagnostic.hpp"
#include "document/key.hpp"
#include "util/time.hpp"

// What the built-in server pretends to be. scenario_keys.cpp says what each setting means.

namespace ml_task::server {

/// One instance's resources: a named flavor, or a combination that a queue offers.
struct Size {
  std::string id;
  std::string family;
  double cpu = 0;
  double memory_gib = 0;
  std::int64_t gpus = 0;
  std::string gpu_type;
  std::int64_t rdma_interfaces = 0;
  double price_per_hour = 0;
};

/// Quota, or a claim on it.
struct Totals {
  double cpu = 0;
  double memory_gib = 0;
  std::map<std::string, double> gpus;  ///< by type

  Totals& operator+=(const Totals& more);
  [[nodiscard]] bool fits_in(const Totals& limit) const;
};

struct Queue {
  std::string id;
  std::string name;
  std::string zone;
  std::string state;
  std::optional<Totals> quota;
  Totals used;  ///< by workloads that the server knows nothing else of
  std::vector<Size> offers;
  std::map<std::string, double> idle_machines;  ///< by GPU type, before any of our jobs
  bool stalls_flavors = false;
};

/// A job that is there when the server first starts.
struct EarlierTask {
  std::string name;
  std::string queue_id;
  std::string flavor;
  std::string user;
  std::int64_t replicas = 1;
  std::int64_t priority = 0;
};

inline constexpr const char* default_user = "1000001";
inline constexpr std::int64_t gpus_per_machine = 8;

/// What ended an instance, if not its own command.
enum class Cause : std::uint8_t { None, Stopped, Deadline, OutOfMemory, Reclaimed, MachineFailure };

struct Outcome {
  std::string name_part;
  std::string command_part;
  std::optional<std::int64_t> tries;
  Duration start_after{300};
  Duration run_for{3000};
  bool forever = false;
  std::int64_t exit_code = 0;
  Cause cause = Cause::None;
  Strings log;
  std::int64_t numbered_lines = 0;
  std::int64_t late_every = 0;
};

enum class FaultKind : std::uint8_t {
  Delay,
  // The work is not done.
  Throttle,
  Deny,
  ServerError,
  LoseRequest,
  Corrupt,  ///< an object's bytes, on their way in
  // The work is done.
  PartialResult,  ///< of a log search
  LateError,
  LoseReply,
  CutReply,
  Garbage,
};

struct Fault {
  std::string action;  ///< empty: any
  FaultKind kind = FaultKind::Delay;
  std::int64_t after = 0;
  std::optional<std::int64_t> times;
  std::int64_t spared_per_second = 0;
  double rate = 1;
  Duration delay{};
  // If set, these replace the kind's own.
  std::optional<std::int64_t> http_status;
  std::string code;
  std::string message;
};

struct Scenario {
  bool allowlisted = true;
  bool enforce_offers = false;
  bool retries_are_certain = false;
  std::vector<Size> flavors;
  std::vector<Queue> queues;
  std::vector<EarlierTask> tasks;
  Strings file_systems;
  std::optional<Strings> buckets;
  bool has_history_logs = true;
  std::vector<Outcome> outcomes;
  std::vector<Fault> faults;
  std::int64_t seed = 0;
  Duration listing_lag{};
  Duration log_lag{};
  std::optional<std::int64_t> log_paging_limit;
  Duration clock_offset{};
  std::optional<Duration> token_lifetime;
  std::map<std::string, std::string> renamed_states;  ///< by the usual name

  [[nodiscard]] const Queue* find_queue(const std::string& id) const;
  [[nodiscard]] const Size* find_flavor(const std::string& id) const;
};

/// The key table of the scenario file.
const Key& scenario_keys();

/// The default scenario, with each top-level key of the file in place of its own. Throws Error if
/// the file is wrong in any way, since a misspelt fault would quietly test nothing.
Scenario load_scenario(const std::optional<Path>& file);

}  // namespace ml_task::server
