#include "util/backoff.hpp"

#include <algorithm>

#include "util/interrupt.hpp"
#include "util/random.hpp"

namespace ml_task {

void Backoff::wait() {
  constexpr Duration first_wait{25};
  constexpr int max_doublings = 6;
  const Duration least = first_wait * (1 << std::min(retries_++, max_doublings));
  pause_for(least + Duration(random_below(least.count())));
}

}  // namespace ml_task
