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
                                          std::optional<std::size_t> max_running) {
  if (max_running) {
    throw Error(ErrorKind::Invalid, "this back end cannot cap a batch of tasks");
  }
  return send_all(plans);
}

std::vector<JobOrError> Jobs::status_of_each(const Strings& ids) {
  std::vector<JobOrError> answers;
  try {
    std::ranges::move(ids.empty() ? std::vector<Job>() : status(ids), std::back_inserter(answers));
    return answers;
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::NotFound || ids.size() == 1) {
      answers.assign(ids.size(), error);
      return answers;
    }
  }
  // Halving the batch finds the missing job in a few questions.
  const auto middle = ids.begin() + std::ssize(ids) / 2;
  answers = status_of_each({ids.begin(), middle});
  std::ranges::move(status_of_each({middle, ids.end()}), std::back_inserter(answers));
  return answers;
}

void Jobs::stop_copy(const std::string& id, const std::string& kept_id) {
  if (const std::optional<Error> failure = stop({id}, {.copy_of = kept_id}).front()) {
    throw Error(*failure);
  }
}

}  // namespace ml_task
