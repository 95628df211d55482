#include "util/files.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "util/error.hpp"
#include "util/interrupt.hpp"
#include "util/user_files.hpp"

namespace ml_task {
namespace {

Descriptor open_with(mode_t mode, const Path& path, int flags) {
  Descriptor file(open(path.c_str(), flags | O_CLOEXEC, mode));
  if (!file.is_open()) {
    throw errno_error("open " + path.string());
  }
  return file;
}

void make_directories_with(mode_t mode, const Path& path) {
  if (path.empty() || path_exists(path)) {
    return;
  }
  make_directories_with(mode, path.parent_path());
  if (mkdir(path.c_str(), mode) != 0 && errno != EEXIST) {
    throw errno_error("create " + path.string());
  }
}

}  // namespace

Descriptor& Descriptor::operator=(Descriptor&& other) noexcept {
  Descriptor taken(std::move(other));
  std::swap(number_, taken.number_);  // `taken` now closes our old descriptor
  return *this;
}

Descriptor::~Descriptor() {
  if (is_open()) {
    close(number_);
  }
}

Descriptor open_file(const Path& path, int flags) {
  return open_with(S_IRUSR | S_IWUSR, path, flags);
}

Descriptor open_user_file(const Path& path, int flags) {
  return open_with(DEFFILEMODE, path, flags);
}

std::string read_up_to(int descriptor, std::size_t limit, std::string_view name) {
  std::string content;
  std::array<char, 16384> block;  // not zeroed, because most files fill little of it
  while (content.size() < limit) {
    const ssize_t size =
        read(descriptor, block.data(), std::min(block.size(), limit - content.size()));
    if (size == 0) {
      break;
    }
    if (size > 0) {
      content.append(block.data(), size);
    } else if (errno == EINTR) {
      throw_if_interrupted();
    } else {
      throw errno_error(fmt::format("read {}", name));
    }
  }
  return content;
}

std::optional<std::string> read_file(const Path& path, std::size_t limit) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (file.is_open()) {
    return read_up_to(file.get(), limit, path.native());
  }
  if (errno == ENOENT || errno == ENOTDIR) {
    return std::nullopt;
  }
  throw errno_error("read " + path.string());
}

void write_all(int descriptor, std::string_view data, std::string_view name) {
  while (!data.empty()) {
    const ssize_t size = write(descriptor, data.data(), data.size());
    if (size >= 0) {
      data.remove_prefix(size);
    } else if (errno == EINTR) {
      throw_if_interrupted();
    } else {
      throw errno_error(fmt::format("write {}", name));
    }
  }
}

void make_directories(const Path& path) {
  make_directories_with(S_IRWXU, path);
}

void make_user_directories(const Path& path) {
  make_directories_with(ACCESSPERMS, path);
}

bool path_exists(const Path& path) {
  return access(path.c_str(), F_OK) == 0;
}

}  // namespace ml_task
