#include "config/vendor_program.hpp"

#include "util/process.hpp"
#include "util/text.hpp"

namespace ml_task {

std::optional<Path> find_vendor_cli(const Variables& environment) {
  if (const std::optional<std::string> named = find_variable(environment, "ML_TASK_VENDOR_CLI")) {
    return *named;
  }
  Strings folders = split(find_variable(environment, "PATH").value_or(""), ':');
  folders.push_back(find_variable(environment, "HOME").value_or("") + "/.volc/bin");
  for (const char* const name : {"volc.vendor", "volc"}) {
    for (const std::string& folder : folders) {
      std::error_code ignored;
      std::optional<Path> program = find_program(name, {{"PATH", folder}});
      if (program && !std::filesystem::equivalent(*program, own_executable, ignored)) {
        return program;
      }
    }
  }
  return std::nullopt;
}

}  // namespace ml_task
