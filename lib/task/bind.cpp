#include "task/bind.hpp"

#include "task/task_fields.hpp"

namespace ml_task {

Task bind_task(const Node& document) {
  Task task;
  read_fields(task_fields(), document, task);
  return task;
}

}  // namespace ml_task
