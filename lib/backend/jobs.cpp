#include "backend/jobs.hpp"

#include <algorithm>

namespace ml_task {

bool JobFilter::accepts(const Job& job) const {
  // `Success` includes `SuccessHolding`, or a script that waits for it would wait for days.
  const Status status = job.progress.status;
  const bool has_status =
      statuses.empty() || std::ranges::any_of(statuses, [&](Status wanted) {
        return wanted == status ||
               (wanted == Status::Success && status == Status::SuccessHolding) ||
               (wanted == Status::Failed && status == Status::FailedHolding);
      });
  // The platform gives times in whole seconds.
  const bool is_in_time = !job.created || ((!since || *job.created + Seconds(1) > *since) &&
                                           (!until || *job.created <= *until));
  return has_status && is_in_time && (queue_id.empty() || job.queue_id == queue_id) &&
         (!keep || keep(job));
}

std::vector<SendOutcome> Jobs::send_all(const std::vector<Plan>& plans) {
  std::vector<SendOutcome> outcomes;
  std::ranges::transform(plans, std::back_inserter(outcomes),
                         [&](const Plan& plan) { return send(plan); });
  return outcomes;
}

std::vector<SendOutcome> Jobs::send_batch(const std::vector<Plan>& plans,
                                          std::optional<std::size_t> most_running) {
  if (most_running) {
    throw Error(ErrorKind::Invalid, "this back end cannot cap a batch of tasks");
  }
  return send_all(plans);
}

}  // namespace ml_task
