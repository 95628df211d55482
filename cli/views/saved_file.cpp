#include "cli/views/saved_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>

#include "util/user_files.hpp"

namespace ml_task::cli {

void save_keeping_earlier(const Path& path, std::string_view content, const Terminal& terminal,
                          bool has_secrets) {
  if (const std::optional<std::string> earlier =
          std::filesystem::is_regular_file(path) ? read_file(path) : std::nullopt;
      earlier && earlier != content) {
    Path backup = path.string() + ".bak";
    for (int number = 2; path_exists(backup); ++number) {
      backup = fmt::format("{}.bak{}", path.native(), number);
    }
    replace_file(backup, *earlier);
    copy_owner_and_mode(path, open_file(backup, O_RDONLY));  // if that fails, it stays private
    terminal.warning(fmt::format("the earlier {} was different, and is kept as {}", path.native(),
                                 backup.native()));
  }
  replace_file(path, content, /*keeps_mode=*/!has_secrets);
}

}  // namespace ml_task::cli
