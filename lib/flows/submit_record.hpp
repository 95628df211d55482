#pragma once

#include <optional>
#include <string>

#include "util/file_lock.hpp"
#include "util/time.hpp"

namespace ml_task {

/// How long a `--key` stands for its task.
inline constexpr std::chrono::days key_lifetime{30};

/// What this machine remembers of one submit, for when the back end's listing does not show it yet.
/// It is a file of JSON lines, each with `"Version":1`, that is only ever added to. It is locked
/// while this lives. If the disk fails it carries on, and failure() says why.
class SubmitRecord {
 public:
  /// The record of a key, once every other submit of that key on this machine has finished.
  /// `subject` tells the key from all others, and is fit for a file name.
  static SubmitRecord of_key(const Path& folder, const std::string& subject);
  /// That of an earlier submit of the task that never learned its outcome, else a new one.
  static SubmitRecord of_task(const Path& folder, const std::string& subject);

  struct Entry {
    std::string key_hash;
    Time sent_at;
    std::string id;  ///< empty while the outcome is unknown
  };

  /// Nothing if no create is known to have gone out.
  [[nodiscard]] const std::optional<Entry>& last() const { return last_; }
  [[nodiscard]] const std::string& failure() const { return failure_; }

  /// Nothing takes the last entry back.
  void write(const std::optional<Entry>& entry);
  /// Call when the user has the outcome. A record without a key is deleted.
  void close();

 private:
  void open(const Path& file, FileLock lock);

  Path file_;
  bool has_key_ = false;
  Descriptor machine_lock_;
  std::optional<FileLock> lock_;
  std::optional<Entry> last_;
  std::string failure_;
};

}  // namespace ml_task
