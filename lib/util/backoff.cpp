#include "util/backoff.hpp"

#include "util/interrupt.hpp"
#include "util/random.hpp"

namespace ml_task {

void Backoff::wait() {
  const Duration base = first_wait * (1 << retries_++);
  pause_for(base + Duration(random_below(base.count())));
}

}  // namespace ml_task
