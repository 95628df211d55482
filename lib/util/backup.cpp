#include "util/backup.hpp"

#include <fcntl.h>
#include <fmt/core.h>

#include "util/user_files.hpp"

namespace ml_task {

std::optional<Path> back_up_if_different(const Path& path, std::string_view new_content) {
  if (!std::filesystem::is_regular_file(path)) {
    return std::nullopt;
  }
  const std::optional<std::string> content = read_file(path);
  if (!content || content == new_content) {
    return std::nullopt;
  }
  Path backup = path.string() + ".bak";
  for (int number = 2; path_exists(backup); ++number) {
    backup = fmt::format("{}.bak{}", path.native(), number);
  }
  replace_file(backup, *content);
  copy_owner_and_mode(path, open_file(backup, O_RDONLY));  // if that fails, it stays private
  return backup;
}

}  // namespace ml_task
