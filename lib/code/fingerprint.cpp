#include "code/fingerprint.hpp"

#include <array>

#include "util/digest.hpp"

namespace ml_task {

void SnapshotFingerprint::add(const CodeEntry& entry, const struct stat& facts) {
  stamps_.append(entry.path).append(1, '\0');
  stamps_.append(entry.target).append(1, '\0');
  std::array<std::int64_t, 7> numbers{facts.st_mode};
  if (S_ISREG(facts.st_mode)) {
    numbers = {facts.st_mode,        facts.st_size,         static_cast<std::int64_t>(facts.st_ino),
               facts.st_mtim.tv_sec, facts.st_mtim.tv_nsec, facts.st_ctim.tv_sec,
               facts.st_ctim.tv_nsec};
    if (facts.st_ctime >= recent_since_ || facts.st_mtime >= recent_since_) {
      has_recent_file_ = true;
    }
  }
  stamps_.append(reinterpret_cast<const char*>(numbers.data()), sizeof numbers);
}

std::string SnapshotFingerprint::finish() const {
  return has_recent_file_ ? "" : sha256_hex(stamps_);
}

}  // namespace ml_task
