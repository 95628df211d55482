#include "util/backoff.hpp"

#include <algorithm>

#include "util/interrupt.hpp"
#include "util/random.hpp"

namespace ml_task {

void Backoff::wait() {
  constexpr Duration first_wait{25};
  constexpr int max_doublings = 6;
  const Duration min_wait = first_wait * (1 << std::min(retries_, max_doublings));
  const Duration jitter(random_below(min_wait.count()));
  ++retries_;
  pause_for(min_wait + jitter);
}

}  // namespace ml_task
