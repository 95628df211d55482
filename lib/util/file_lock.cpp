#include "util/file_lock.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include <cerrno>

#include "util/error.hpp"
#include "util/interrupt.hpp"

namespace ml_task {
namespace {

bool try_flock(const Descriptor& file, FileLock::Mode mode, const Path& path) {
  const int operation = mode == FileLock::Mode::Shared ? LOCK_SH : LOCK_EX;
  if (flock(file.get(), operation | LOCK_NB) == 0) {
    return true;
  }
  if (errno != EWOULDBLOCK) {
    throw errno_error("lock " + path.string());
  }
  return false;
}

}  // namespace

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
  if (try_flock(file, mode, path)) {
    return FileLock(std::move(file));
  }
  return std::nullopt;
}

bool FileLock::is_held(const Path& path) {
  if (!path_exists(path)) {
    return false;
  }
  const Descriptor file = open_file(path, O_RDONLY);  // This works on a read-only disk too.
  return !try_flock(file, Mode::Shared, path);
}

}  // namespace ml_task
