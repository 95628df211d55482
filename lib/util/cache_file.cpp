#include "util/cache_file.hpp"

#include <fcntl.h>

#include <chrono>

#include "util/digest.hpp"
#include "util/error.hpp"
#include "util/expiry.hpp"
#include "util/random.hpp"

namespace ml_task {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t name_length = 32;
constexpr std::chrono::days lifetime{30};

}  // namespace

CacheFile::CacheFile(const Path& folder, std::string_view subject)
    : path_(folder.empty() ? Path() : folder / sha256_hex(subject).substr(0, name_length)) {}

std::string CacheFile::read() const {
  try {
    return read_file(path_).value_or("");
  } catch (const Error&) {
    return "";
  }
}

void CacheFile::replace(std::string_view content) const {
  if (path_.empty()) {
    return;
  }
  const Path temporary = path_.string() + '.' + random_word(8);
  std::error_code ignored;
  try {
    make_directories(path_.parent_path());
    remove_expired_files(path_.parent_path(), lifetime);
    write_all(open_file(temporary, O_WRONLY | O_CREAT | O_EXCL).get(), content, "a cache");
    fs::rename(temporary, path_, ignored);
  } catch (const Error&) {
    fs::remove(temporary, ignored);
  }
}

void CacheFile::append(std::string_view content) const {
  try {
    write_all(open_file(path_, O_WRONLY | O_APPEND).get(), content, "a cache");
  } catch (const Error&) {
    return;
  }
}

}  // namespace ml_task
