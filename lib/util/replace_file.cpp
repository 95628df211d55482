// Replaces a file's content, and keeps what else the file had.

#include <fcntl.h>
#include <fmt/core.h>
#include <linux/limits.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <algorithm>
#include <map>

#include "util/error.hpp"
#include "util/interrupt.hpp"
#include "util/random.hpp"
#include "util/text.hpp"
#include "util/user_files.hpp"

namespace ml_task {
namespace {

namespace fs = std::filesystem;

constexpr mode_t private_mode = S_IRUSR | S_IWUSR;

/// A new file beside the target, which is deleted unless it takes the target's place.
class Replacement {
 public:
  /// If the file cannot be created, file() is not open and errno says why.
  Replacement(const Path& target, mode_t mode)
      : target_(target),
        path_(fmt::format("{}.{}.tmp", target.native(), random_word(8))),
        file_(open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode)) {}
  Replacement(const Replacement&) = delete;
  Replacement& operator=(const Replacement&) = delete;
  ~Replacement() {
    if (file_.is_open()) {
      unlink(path_.c_str());
    }
  }

  [[nodiscard]] const Path& path() const { return path_; }
  [[nodiscard]] const Descriptor& file() const { return file_; }

  /// Writes the content, and renames the file to the target. `name` is for error messages.
  void commit(std::string_view content, const std::string& name) {
    if (!file_.is_open()) {
      throw errno_error("write " + name);
    }
    write_all(file_.get(), content, name);
    if (fsync(file_.get()) != 0 || rename(path_.c_str(), target_.c_str()) != 0) {
      throw errno_error("write " + name);
    }
    file_ = {};
  }

 private:
  Path target_;
  Path path_;
  Descriptor file_;
};

/// Extended attributes include access control lists.
std::map<std::string, std::string> extended_attributes(const Path& path) {
  std::string names(XATTR_LIST_MAX, '\0');
  names.resize(std::max<ssize_t>(listxattr(path.c_str(), names.data(), names.size()), 0));
  std::map<std::string, std::string> attributes;
  for (const std::string& name : split(names, '\0')) {
    std::string value(XATTR_SIZE_MAX, '\0');
    const ssize_t size = getxattr(path.c_str(), name.c_str(), value.data(), value.size());
    if (size >= 0) {
      attributes[name] = value.substr(0, size);
    }
  }
  return attributes;
}

/// The file grows first, so that a full disk is found before any of the old content is touched.
void overwrite(const Path& target, std::string_view content, const std::string& name) {
  const InterruptsHeld held;
  const Descriptor file(open(target.c_str(), O_WRONLY | O_CLOEXEC));
  if (!file.is_open()) {
    throw errno_error("write " + name);
  }
  const off_t old_size = lseek(file.get(), 0, SEEK_END);
  const std::string_view start = content.substr(0, old_size);
  try {
    write_all(file.get(), content.substr(start.size()), name);
    if (fsync(file.get()) != 0) {
      throw errno_error("write " + name);
    }
  } catch (const Error&) {
    std::error_code ignored;
    fs::resize_file(target, old_size, ignored);
    throw;
  }
  lseek(file.get(), 0, SEEK_SET);
  write_all(file.get(), start, name);
  if (ftruncate(file.get(), std::ssize(content)) != 0 || fsync(file.get()) != 0) {
    throw errno_error("write " + name);
  }
}

/// A rename is safer, so the file is overwritten only if a new one could not be the same: it has
/// hard links or attributes, it is somebody else's, or its folder is read-only.
void rewrite_user_file(const Path& target, std::string_view content, const std::string& name) {
  Replacement replacement(target, private_mode);
  const bool can_rename = replacement.file().is_open() && fs::hard_link_count(target) == 1 &&
                          copy_owner_and_mode(target, replacement.file()) &&
                          extended_attributes(target) == extended_attributes(replacement.path());
  if (can_rename) {
    replacement.commit(content, name);
  } else {
    overwrite(target, content, name);
  }
}

/// Under sudo, a user's keys must stay theirs. But whoever leaves a file in a shared folder must
/// not be handed the secret that replaces it, so the folder has to be theirs too.
void rewrite_private_file(const Path& target, std::string_view content, const std::string& name) {
  struct stat file{};
  struct stat folder{};
  const bool keeps_owner = stat(target.c_str(), &file) == 0 &&
                           stat(target.parent_path().c_str(), &folder) == 0 &&
                           file.st_uid == folder.st_uid && file.st_uid != geteuid();
  Replacement replacement(target, private_mode);
  if (keeps_owner && replacement.file().is_open() &&
      fchown(replacement.file().get(), file.st_uid, file.st_gid) != 0) {
    throw errno_error("keep the owner of " + name);
  }
  replacement.commit(content, name);
}

}  // namespace

bool copy_owner_and_mode(const Path& original, const Descriptor& copy) {
  struct stat facts{};
  return stat(original.c_str(), &facts) == 0 &&
         fchown(copy.get(), facts.st_uid, facts.st_gid) == 0 &&
         fchmod(copy.get(), facts.st_mode & ALLPERMS) == 0;
}

void replace_file(const Path& path, std::string_view content, bool keeps_mode) {
  const auto open_new = keeps_mode ? open_user_file : open_file;
  std::error_code ignored;
  if (fs::is_symlink(path, ignored) && !path_exists(path)) {
    open_new(path, O_WRONLY | O_CREAT);  // creates the file that the link names
  }
  if (!path_exists(path)) {
    Replacement(path, keeps_mode ? DEFFILEMODE : private_mode).commit(content, path);
    return;
  }
  const Path target = fs::canonical(path, ignored);
  if (!fs::is_regular_file(target, ignored)) {
    write_all(open_file(path, O_WRONLY).get(), content, path.native());  // such as /dev/stdout
  } else if (keeps_mode) {
    rewrite_user_file(target, content, path);
  } else {
    rewrite_private_file(target, content, path);
  }
}

}  // namespace ml_task
