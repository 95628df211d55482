#include "flows/submit_record.hpp"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <cerrno>

#include "util/error.hpp"
#include "util/expiry.hpp"
#include "util/interrupt.hpp"
#include "util/json.hpp"
#include "util/random.hpp"

namespace ml_task {
namespace {

constexpr std::int64_t record_version = 1;
/// After this, a submit of the same task is taken for a new wish, and no wrapper's retry.
constexpr std::chrono::days unsettled_lifetime{1};

/// A socket's abstract name is a lock that needs no disk, and that CI jobs with separate homes
/// share.
Descriptor lock_on_this_machine(const std::string& subject) {
  Descriptor holder(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  sockaddr_un address{.sun_family = AF_UNIX};
  ("ml_task-" + subject).copy(&address.sun_path[1], sizeof address.sun_path - 1);
  while (bind(holder.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 &&
         errno == EADDRINUSE) {
    pause_for(Duration(10));
  }
  return holder;
}

void require_folder(const Path& folder) {
  if (folder.empty()) {
    throw Error(ErrorKind::Configuration, "there is no home folder to keep records in");
  }
}

/// The files that start with `subject`. On the way it deletes any that have expired.
std::vector<Path> files_about(const std::string& subject, const Path& folder, Duration lifetime) {
  make_directories(folder);
  std::vector<Path> files = remove_expired_files(folder, lifetime);
  std::erase_if(files,
                [&](const Path& file) { return !file.filename().native().starts_with(subject); });
  return files;
}

}  // namespace

SubmitRecord SubmitRecord::of_key(const Path& folder, const std::string& subject) {
  SubmitRecord record;
  record.has_key_ = true;
  record.machine_lock_ = lock_on_this_machine(subject);
  try {
    require_folder(folder);
    // Keys are many, so they are spread over folders, of which a submit tidies only its own.
    const Path part = folder / "keys" / subject.substr(0, 2);
    files_about(subject, part, key_lifetime);
    record.open(part / subject, FileLock::acquire(part / subject));
  } catch (const Error& error) {
    record.failure_ = error.what();
  }
  return record;
}

SubmitRecord SubmitRecord::of_task(const Path& folder, const std::string& subject) {
  SubmitRecord record;
  try {
    require_folder(folder);
    for (const Path& file : files_about(subject, folder / "unsettled", unsettled_lifetime)) {
      // One that is locked belongs to a submit that is still at work, and an empty one may be about
      // to.
      std::optional<FileLock> lock =
          read_file(file, 1).value_or("").empty() ? std::nullopt : FileLock::try_acquire(file);
      if (lock) {
        record.open(file, std::move(*lock));
      }
      if (record.last_) {
        return record;
      }
      record.close();
    }
    const Path file = folder / "unsettled" / (subject + '-' + random_word(8));
    record.open(file, FileLock::acquire(file));
  } catch (const Error& error) {
    record.failure_ = error.what();
  }
  return record;
}

void SubmitRecord::open(const Path& file, FileLock lock) {
  file_ = file;
  lock_ = std::move(lock);
  // Through the lock's own descriptor, since on NFS closing another would drop the lock.
  for (const std::string& line :
       split(read_up_to(lock_->descriptor(), std::string::npos, file.native()), '\n')) {
    const Json json = parse_json(line).value_or(Json());  // a line may have been cut short
    const JsonView entry(json);
    if (entry["Version"].integer() == record_version) {
      last_ = entry["Key"].is_set()
                  ? std::optional(Entry{entry["Key"].text(),
                                        from_unix_ms(entry["SentAt"].integer().value_or(0)),
                                        entry["Id"].text()})
                  : std::nullopt;
    }
  }
}

void SubmitRecord::write(const std::optional<Entry>& entry) {
  last_ = entry;
  Json line{{"Version", record_version}};
  if (entry) {
    line.update(
        {{"Key", entry->key_hash}, {"SentAt", to_unix_ms(entry->sent_at)}, {"Id", entry->id}});
  }
  try {
    if (lock_) {
      write_all(lock_->descriptor(), '\n' + to_compact_json(line) + '\n', file_.native());
    }
  } catch (const Error& error) {
    failure_ = error.what();
  }
}

void SubmitRecord::close() {
  if (lock_ && !has_key_) {
    write(std::nullopt);  // for a submit that has opened the file, and is about to get its lock
    unlink(file_.c_str());
  }
  lock_.reset();
  machine_lock_ = {};
}

}  // namespace ml_task
