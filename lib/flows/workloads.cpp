#include "flows/workloads.hpp"

#include "resources/rules.hpp"

namespace ml_task {

void check_workload_offline(WorkloadFile& file, const SubmitOptions& options,
                            const std::function<void(const Diagnostics&)>& show) {
  TaskFile& as_task = file.as_task;
  const bool was_valid = !as_task.diagnostics().has_errors();
  if (options.check) {
    as_task.report(check_resources(as_task.task()));
  }
  show(as_task.diagnostics());
  if (as_task.diagnostics().has_errors()) {
    throw Error(was_valid ? ErrorKind::Refused : ErrorKind::Invalid, "nothing was created");
  }
}

WorkloadRequest prepare_workload(WorkloadKind kind, const WorkloadFile& file,
                                 const SubmitOptions& options, Backend& backend,
                                 const std::function<void(const Diagnostics&)>& show) {
  CheckedTask checked = check_against_queue(file.as_task.task(), backend, options);
  show(file.as_task.locate(checked.findings));
  if (checked.queue.id.empty()) {
    throw Error(ErrorKind::Refused, "nothing was created", "set `ResourceQueueName`");
  }
  if (has_errors(checked.findings)) {
    throw Error(ErrorKind::Refused, "nothing was created", "`--no-check` lets the platform decide");
  }
  return {kind, std::move(checked.task), file.extras, std::move(checked.queue)};
}

}  // namespace ml_task
