#include "cli/options/saved_facts.hpp"

#include <fmt/core.h>

#include "resources/facts_file.hpp"

namespace ml_task::cli {

Option SavedFacts::option() {
  return {{"queue-facts"},
          "FILE",
          "Take a queue from this file, which `queue options --save` wrote, and use no network; "
          "repeatable"};
}

SavedFacts::SavedFacts(const Arguments& arguments) {
  for (const std::string& path : arguments.all("queue-facts")) {
    queues_.push_back(from_facts_file(read_source(path)));
  }
}

const QueueFacts& SavedFacts::for_task(const Task& task, const std::string& default_queue) const {
  const std::string& own = task.queue_name.empty() ? task.queue_id : task.queue_name;
  const std::string& wanted = own.empty() ? default_queue : own;
  for (const QueueFacts& queue : queues_) {
    if (wanted.empty() ? queues_.size() == 1 : queue.id == wanted || queue.name == wanted) {
      return queue;
    }
  }
  throw Error(ErrorKind::NotFound,
              wanted.empty() ? "the task names no queue, and there are facts of several"
                             : fmt::format("no `--queue-facts` file is about queue `{}`", wanted),
              "save them with `ml_task queue options QUEUE --save FILE`");
}

}  // namespace ml_task::cli
