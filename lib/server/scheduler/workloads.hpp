#pragma once

#include <string>
#include <string_view>

#include "server/simulation/scenario.hpp"

namespace ml_task::server {

/// A dev box, or a service with its one deployment. Neither runs anything: it only takes quota.
struct WorkloadRecord {
  enum class Kind : std::uint8_t { DevBox, Service };
  /// A service is Empty until it gets a deployment.
  enum class Phase : std::uint8_t { Empty, Waiting, Running, Stopped };

  std::string id;
  Kind kind = Kind::DevBox;
  std::string name;
  Time created;
  std::string queue_id;
  Totals demand;
  std::string claim;  ///< a dev box's `ResourceClaim`, as it was given
  Phase phase = Phase::Empty;

  /// Returns the stored form, whose version is that of the state directory.
  [[nodiscard]] std::string encode() const;
  static WorkloadRecord decode(std::string_view text);
};

}  // namespace ml_task::server
