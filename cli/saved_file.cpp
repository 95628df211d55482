#include "cli/saved_file.hpp"

#include <fmt/core.h>

namespace ml_task::cli {

void save_keeping_earlier(const Path& path, std::string_view content, const Terminal& terminal) {
  if (const std::optional<std::string> earlier =
          std::filesystem::is_regular_file(path) ? read_file(path) : std::nullopt;
      earlier && earlier != content) {
    Path backup = path.string() + ".bak";
    for (int number = 2; path_exists(backup); ++number) {
      backup = fmt::format("{}.bak{}", path.native(), number);
    }
    replace_file(backup, *earlier);
    terminal.warning(fmt::format("the earlier {} was different, and is kept as {}", path.native(),
                                 backup.native()));
  }
  replace_file(path, content);
}

}  // namespace ml_task::cli
