#include "backend/logs.hpp"

#include <algorithm>

#include "backend/server_clock.hpp"

namespace ml_task {

Findings Logs::arrange(Task& /*task*/, bool is_needed) {
  if (is_needed) {
    check_access();
  }
  return {};
}

Duration time_until_log_is_whole(const Progress& ended, Duration lag) {
  // The time of the end and the server's clock are each known only to a second.
  constexpr std::chrono::seconds rounding{2};
  if (!ended.finished) {
    return lag;
  }
  return std::clamp<Duration>(*ended.finished + rounding + lag - server_now(), Duration(), lag);
}

}  // namespace ml_task
