#include "util/expiry.hpp"

namespace ml_task {

std::vector<Path> remove_expired_files(const Path& folder, Duration lifetime) {
  namespace fs = std::filesystem;
  std::vector<Path> kept;
  std::error_code failure;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, failure)) {
    const fs::file_time_type written = entry.last_write_time(failure);
    const bool has_expired = !failure && fs::file_time_type::clock::now() - written > lifetime;
    if (has_expired) {
      fs::remove(entry.path(), failure);
    } else {
      kept.push_back(entry.path());
    }
  }
  return kept;
}

}  // namespace ml_task
