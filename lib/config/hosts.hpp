#pragma once

#include <cstdint>
#include <string>

#include "util/names.hpp"

// The settings that decide at which hosts the vendor's services are reached.

namespace ml_task {

/// The vendor sells the platform under two names, each with its own accounts and hosts.
enum class Cloud : std::uint8_t { Volcengine, BytePlus };

inline constexpr auto cloud_names = std::to_array<Named<Cloud>>({
    {Cloud::Volcengine, "volcengine"},
    {Cloud::BytePlus, "byteplus"},
});

constexpr const char* default_region_of(Cloud cloud) {
  return cloud == Cloud::BytePlus ? "ap-southeast-1" : "cn-beijing";
}

/// Each URL that is not empty is used in place of that service's usual host.
struct Hosts {
  std::string api;
  std::string identity;
  std::string logs;
  std::string objects;
  bool is_private = false;  ///< Logs and objects are reached over the vendor's private network.
};

}  // namespace ml_task
