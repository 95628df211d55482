#include "flows/fetch.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "flows/remote.hpp"
#include "util/child.hpp"
#include "util/error.hpp"
#include "util/random.hpp"

namespace ml_task {
namespace {

namespace fs = std::filesystem;

void unpack_output(const Job& job, const Path& folder, Access& access,
                   const Variables& environment) {
  Child tar({{find_program("tar", environment).value_or("/bin/tar"), "-xf", "-", "--no-same-owner",
              "-C", folder},
             environment,
             "."});
  // tar exits 1 if a file grows as it is read, as a running task's may.
  run_marked(
      access.in_output_folder(job, fmt::format("echo {}\ntar -cf - . || (($? == 1))", start_mark)),
      "read the task's output folder", [&](std::string_view bytes) {
        while (!bytes.empty()) {
          tar.pump(bytes);
        }
      });
  if (tar.finish() != 0) {
    throw Error(ErrorKind::Other,
                fmt::format("cannot unpack the task's output\n  {}", trim(tar.errors)));
  }
}

void move_into(const Path& from, const Path& to) {
  if (!fs::is_directory(fs::symlink_status(from)) || !fs::is_directory(fs::symlink_status(to))) {
    fs::rename(from, to);
    return;
  }
  for (const Path& path : std::vector<Path>(fs::directory_iterator(from), {})) {
    move_into(path, to / path.filename());
  }
  fs::remove(from);
}

}  // namespace

std::size_t fetch_output(const Job& job, const Path& folder, bool overwrites, Access& access,
                         const Variables& environment) {
  const Path target = (fs::weakly_canonical(fs::absolute(folder)) / "").parent_path();
  if (!overwrites && path_exists(target) && !fs::is_empty(target)) {
    throw Error(ErrorKind::Other, fmt::format("{} exists already", folder.native()),
                "add `--overwrite`, or name another folder with `--to`");
  }
  const Path unfinished = (path_exists(target) ? target : target.parent_path()) /
                          fmt::format(".ml_task-{}.tmp", random_word(8));
  make_directories(unfinished);
  try {
    unpack_output(job, unfinished, access, environment);
    const auto files = std::count_if(
        fs::recursive_directory_iterator(unfinished), {},
        [](const fs::directory_entry& entry) { return !fs::is_directory(entry.symlink_status()); });
    move_into(unfinished, target);
    return static_cast<std::size_t>(files);
  } catch (...) {
    std::error_code ignored;
    fs::remove_all(unfinished, ignored);
    throw;
  }
}

}  // namespace ml_task
