#include "util/file_lock.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include <cerrno>

#include "util/error.hpp"
#include "util/interrupt.hpp"

namespace ml_task {

FileLock FileLock::acquire(const Path& path, Mode mode) {
  while (true) {
    if (std::optional<FileLock> lock = try_acquire(path, mode)) {
      return std::move(*lock);
    }
    pause_for(Duration(5));
  }
}

std::optional<FileLock> FileLock::try_acquire(const Path& path, Mode mode) {
  Descriptor file = open_file(path, O_RDWR | O_CREAT);
  if (flock(file.get(), (mode == Mode::Shared ? LOCK_SH : LOCK_EX) | LOCK_NB) == 0) {
    return FileLock(std::move(file));
  }
  if (errno != EWOULDBLOCK) {
    throw errno_error("lock " + path.string());
  }
  return std::nullopt;
}

bool FileLock::is_held(const Path& path) {
  return path_exists(path) && !try_acquire(path, Mode::Shared);
}

}  // namespace ml_task
