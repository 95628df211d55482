#include "cli/commands/files/ready_tasks.hpp"

#include <algorithm>

#include "config/locations.hpp"
#include "data/files.hpp"
#include "document/source.hpp"
#include "util/text.hpp"

namespace ml_task::cli {

std::string ReadyTask::summary() const {
  return text.starts_with('#')
             ? std::string(trim(std::string_view(text).substr(1, text.find('\n') - 1)))
             : "";
}

std::vector<ReadyTask> ready_tasks(const Variables& environment) {
  std::vector<ReadyTask> tasks{{"cpu-mpi", data::templates::cpu_mpi},
                               {"debug-run", data::templates::debug_run},
                               {"gpu-training", data::templates::gpu_training}};
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(
           config_file(environment).parent_path() / "templates", ignored)) {
    if (const Path& path = entry.path();
        path.extension() == ".yaml" || path.extension() == ".yml") {
      std::erase_if(tasks, [&](const ReadyTask& task) { return task.name == path.stem(); });
      tasks.push_back({path.stem(), read_source(path)->text, true});
    }
  }
  std::ranges::sort(tasks, {}, &ReadyTask::name);
  return tasks;
}

}  // namespace ml_task::cli
