#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "util/file_lock.hpp"
#include "util/time.hpp"

// The files in which this machine remembers its submits.

namespace ml_task {

/// How long a `--key` stands for its task.
inline constexpr std::chrono::days key_lifetime{30};

/// What this machine remembers of one submit, for when the back end's listing does not show it yet.
/// It is a file of JSON lines, each with `"Version":1`, and lines are only ever added. The file is
/// locked while this object lives. If the disk fails, the submit carries on, and failure() says
/// why.
class SubmitRecord {
 public:
  struct Entry {
    std::string key_hash;
    Time sent_at;
    std::string id;     ///< empty while the outcome is unknown
    std::string login;  ///< the sender's Account::login(); empty in older records
  };
  /// Several accounts may submit from one home, so a record can hold somebody else's entries.
  using IsOurs = std::function<bool(const Entry&)>;

  /// Opens the record of a key. If another submit of that key on this machine is at work, it calls
  /// `on_wait` and waits for it. `subject` tells the key from all others, and can be a file's name.
  static SubmitRecord of_key(const Path& folder, const std::string& subject,
                             const std::function<void()>& on_wait);
  /// Opens the record of a submit with no key. That is the record of an earlier submit of the same
  /// task that never learned its outcome, if we have one, and otherwise a new one.
  static SubmitRecord of_task(const Path& folder, const std::string& subject,
                              const IsOurs& is_ours);

  /// Returns whether the first release, which noted no login, left a record with an unknown
  /// outcome.
  static bool has_unsettled_without_login(const Path& folder);

  /// Makes last() the newest entry that is ours.
  void choose_entry(const IsOurs& is_ours);

  /// Returns nothing if no create is known to have gone out.
  [[nodiscard]] const std::optional<Entry>& last() const { return last_; }
  [[nodiscard]] const std::string& failure() const { return failure_; }

  /// An entry without an id is on the disk when this returns, so it outlasts a loss of power.
  void write(const Entry& entry);
  /// Takes back the entry that was written last, and makes `earlier` the last again.
  void take_back(const std::optional<Entry>& earlier);
  /// Call when the user has the outcome. A record without a key is deleted.
  void close();

 private:
  /// Returns the record of an earlier submit of ours that has ended without an outcome.
  std::optional<SubmitRecord> find_abandoned(const Path& folder, const std::string& subject,
                                             const IsOurs& is_ours);
  void open(const Path& file, FileLock lock);
  void append(const Entry& entry);

  Path file_;
  bool has_key_ = false;
  Descriptor machine_lock_;
  std::optional<FileLock> lock_;
  std::vector<Entry> entries_;  ///< as read: each login's last, oldest first
  std::optional<Entry> last_;
  std::string failure_;
};

}  // namespace ml_task
