#include "backend/access.hpp"

#include <algorithm>

#include "backend/server_clock.hpp"

namespace ml_task {

std::vector<RoleUsage> unsampled(const Job& job) {
  const Progress& progress = job.progress;
  Duration elapsed{};
  if (progress.launched) {
    const Time end = progress.finished.value_or(server_now());
    elapsed = std::max(end - *progress.launched, Duration());
  }
  std::vector<RoleUsage> uses;
  uses.reserve(job.roles.size());
  for (const Role& role : job.roles) {
    uses.push_back({role.name, role.replicas,
                    role.spec() == nullptr ? ResourceSpec() : *role.spec(), elapsed});
  }
  return uses;
}

}  // namespace ml_task
