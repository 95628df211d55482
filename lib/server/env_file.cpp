#include "server/env_file.hpp"

#include <fmt/core.h>

#include "shell/quoting.hpp"

namespace ml_task::server {

void write_env_file(const Path& path, const Variables& variables) {
  std::string lines;
  for (const auto& [name, value] : variables) {
    lines += fmt::format("export {}={}\n", name, shell_quote(value));
  }
  replace_file(path, lines);
}

}  // namespace ml_task::server
