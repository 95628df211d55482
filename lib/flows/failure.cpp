#include "flows/failure.hpp"

#include "flows/log_reader.hpp"

namespace ml_task {

Autopsy examine_failure(const Job& job, Backend& backend) {
  constexpr std::size_t max_lines = 20;
  Autopsy autopsy{.lines_from = choose_instance(job, "")};
  try {
    autopsy.instance = first_to_fail(backend.jobs().instances(job.id));
    if (autopsy.instance) {
      autopsy.lines_from = autopsy.instance->name;
    }
    Logs& logs = backend.logs();
    await_last_lines(job, logs);
    const LogQuery tail{.instance = autopsy.lines_from, .newest = max_lines};
    autopsy.last_lines = logs.open(job, tail)->read().lines;
  } catch (const PartialLog& partial) {
    autopsy.last_lines = partial.lines();
    autopsy.is_log_partial = true;
  } catch (const Error&) {
    return autopsy;
  }
  return autopsy;
}

}  // namespace ml_task
