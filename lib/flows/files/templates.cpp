#include "flows/files/templates.hpp"

#include <algorithm>

#include "config/locations.hpp"
#include "data/files.hpp"
#include "data/fill.hpp"
#include "document/source.hpp"
#include "util/text.hpp"

namespace ml_task {

std::string TaskTemplate::summary() const {
  if (!text.starts_with('#')) {
    return "";
  }
  const std::string first_line = text.substr(0, text.find('\n'));
  return std::string(trim(first_line.substr(1)));
}

std::string starter_template(bool has_examples) {
  const auto value = [&](const char* example) { return has_examples ? example : "\"\""; };
  return data::fill(data::templates::starter,
                    {{"NAME", value("hello")},
                     {"ENTRYPOINT", value("echo hello from $MLP_ROLE $MLP_ROLE_INDEX")},
                     {"IMAGE", value("python:3.10")},
                     {"FLAVOR", value("ml.g3a.large")}});
}

std::vector<TaskTemplate> task_templates(const Variables& environment) {
  std::vector<TaskTemplate> templates{{"cpu-mpi", data::templates::cpu_mpi},
                                      {"debug-run", data::templates::debug_run},
                                      {"gpu-training", data::templates::gpu_training}};
  const Path folder = config_file(environment).parent_path() / "templates";
  std::error_code no_folder;
  for (const auto& entry : std::filesystem::directory_iterator(folder, no_folder)) {
    const Path& path = entry.path();
    if (path.extension() == ".yaml" || path.extension() == ".yml") {
      std::erase_if(templates, [&](const TaskTemplate& ours) { return ours.name == path.stem(); });
      templates.push_back({.name = path.stem(), .text = read_source(path)->text, .is_users = true});
    }
  }
  std::ranges::sort(templates, {}, &TaskTemplate::name);
  return templates;
}

}  // namespace ml_task
