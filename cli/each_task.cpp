#include "cli/each_task.hpp"

#include <fmt/core.h>

#include "util/json.hpp"

namespace ml_task::cli {

ExitStatus for_each_task(const Strings& ids, const std::string& verb,
                         const std::function<void(const std::string&)>& act,
                         const Context& context) {
  ExitStatus status = ExitStatus::Done;
  Json done = Json::array();
  for (const std::string& id : ids) {
    try {
      act(id);
      done.push_back({{"Id", id}});
    } catch (const Error& error) {
      context.terminal().error(error);
      status = exit_status_of(error.kind());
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

}  // namespace ml_task::cli
