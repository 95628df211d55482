#include "flows/inspect/failure.hpp"

#include "flows/jobs/log_reader.hpp"

namespace ml_task {

FailureDetails examine_failure(const Job& job, Backend& backend) {
  constexpr std::size_t max_lines = 20;
  FailureDetails details{.lines_from = choose_instance(job, "")};
  try {
    details.instance = first_to_fail(backend.jobs().instances(job.id));
    if (details.instance) {
      details.lines_from = details.instance->name;
    }
    Logs& logs = backend.logs();
    await_last_lines(job, logs);
    const LogQuery tail{.instance = details.lines_from, .newest = max_lines};
    details.last_lines = logs.open(job, tail)->read().lines;
  } catch (const PartialLog& partial) {
    details.last_lines = partial.lines();
    details.is_log_partial = true;
  } catch (const Error&) {
    return details;
  }
  return details;
}

}  // namespace ml_task
