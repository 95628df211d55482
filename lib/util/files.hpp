#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

// Reads and writes files and folders.

namespace ml_task {

using Path = std::filesystem::path;

/// Owns a file descriptor.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept;
  ~Descriptor();

  [[nodiscard]] int get() const { return number_; }
  [[nodiscard]] bool is_open() const { return number_ >= 0; }

 private:
  int number_ = -1;
};

// Whatever these functions create is private to the user. They throw Error on failure.

/// Takes the flags of open(2). Child processes do not inherit the descriptor.
Descriptor open_file(const Path& path, int flags);
/// Reads to the end, or until `limit` bytes have come. `name` is for error messages.
std::string read_up_to(int descriptor, std::size_t limit, std::string_view name);
/// Returns nothing if there is no such file.
std::optional<std::string> read_file(const Path& path, std::size_t limit = std::string::npos);
void write_all(int descriptor, std::string_view data, std::string_view name);
/// Replaces the file atomically: readers see the old content or the new, even after a crash. It
/// follows a symbolic link. With `keeps_mode` the file is not made private. A new file then follows
/// the umask, and an old one keeps its owner, mode and hard links, even if it must be overwritten
/// in place for that.
void replace_file(const Path& path, std::string_view content, bool keeps_mode = false);
void make_directories(const Path& path);
/// Also returns false if the path cannot be examined.
bool path_exists(const Path& path);

}  // namespace ml_task
