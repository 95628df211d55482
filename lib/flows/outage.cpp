#include "flows/outage.hpp"

namespace ml_task {

bool Outage::bear(const Error& error) {
  constexpr std::chrono::hours longest{1};
  if (!since_) {
    since_ = std::chrono::steady_clock::now();
    events_.warning(std::string(error.what()) + "\n  trying again");
  }
  return std::chrono::steady_clock::now() - *since_ <= longest;
}

void Outage::end() {
  if (std::exchange(since_, std::nullopt)) {
    events_.note("the service answers again");
  }
}

}  // namespace ml_task
