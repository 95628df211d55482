#include "cli/commands/tasks/deletion.hpp"

#include <fmt/core.h>

#include "flows/inspect/fetch.hpp"

namespace ml_task::cli {

void delete_task(const std::string& id, Context& context) {
  const std::string kept = delete_keeping_output(id, context.backend());
  if (!kept.empty()) {
    context.terminal().note(fmt::format("the files that task {} wrote are kept in {}", id, kept));
  }
}

}  // namespace ml_task::cli
