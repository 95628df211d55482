#include "cli/views/each_task.hpp"

#include <fmt/core.h>

#include "util/json.hpp"

namespace ml_task::cli {

ExitStatus report_each_task(const Strings& ids, const std::string& verb, const Failures& failures,
                            const Context& context) {
  ExitStatus status = ExitStatus::Done;
  Json done = Json::array();
  for (std::size_t i = 0; i < ids.size(); ++i) {
    if (failures[i]) {
      context.terminal().error(*failures[i]);
      status = exit_status_of(failures[i]->kind());
    } else {
      done.push_back({{"Id", ids[i]}});
    }
  }
  if (context.wants_json()) {
    print_json(done);
  } else if (status == ExitStatus::Done && !ids.empty()) {
    Terminal::print(verb + " success\n");
  } else if (!done.empty()) {
    context.terminal().note(
        fmt::format("the {} succeeded for {} of the {} tasks", verb, done.size(), ids.size()));
  }
  return status;
}

ExitStatus for_each_task(const Strings& ids, const std::string& verb,
                         const std::function<void(const std::string&)>& act,
                         const Context& context) {
  Failures failures(ids.size());
  for (std::size_t i = 0; i < ids.size(); ++i) {
    try {
      act(ids[i]);
    } catch (const Error& error) {
      failures[i] = error;
    }
  }
  return report_each_task(ids, verb, failures, context);
}

}  // namespace ml_task::cli
