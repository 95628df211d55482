#pragma once

#include <map>
#include <optional>
#include <string>

#include "backend/jobs.hpp"

// What is kept under `WorkDir`, because Slurm without accounting forgets. This is a stored format.
//
//   code/HASH.tar.gz
//   tasks/NAME-KEY/   both hashed, so one key has one folder
//     record          one line of JSON with "Version":1, the key, and the task without its secrets
//     id              a link whose text is the job's id, made by the submit or else by the job
//     state           lines of "WORD SECONDS DETAIL": start, retry, end, stopped, cancelled, done,
//                     and hopeless for a trial that its sweep stopped early
//     job.sh  secrets  command  slurm.log  logs/INSTANCE.log  exits/INSTANCE  code/  output/
//   jobs/ID           a link to its task's folder
//   arrays/X/N        the same, for element N of a job array
//   kept/ID/          the output of a task that was deleted

namespace ml_task::slurm {

std::string archive_path(const std::string& hash);
std::string code_location(const std::string& hash);
std::optional<std::string> code_hash_at(const std::string& location);

/// What the folders of tasks with that name start with.
std::string folder_prefix(const std::string& task_name);
std::string folder_of(const Plan& plan);
/// Bash that makes the folder, ready for `sbatch job.sh`, unless it has a job already.
std::string make_folder(const Plan& plan);

/// Shell patterns for all that ml_task and Slurm put into the folder of a task with these roles.
Strings own_files(const std::vector<Role>& roles);

/// Throws Error, of the kind NotFound, unless it is like `123` or `123_4`. It is then one shell
/// word.
void require_job_id(const std::string& id);
Error no_such_job(const std::string& id);

/// What a task's folder says.
struct Record {
  struct Event {
    Time time;
    std::string detail;
  };

  Task task;
  SubmitKey key;
  std::string user;
  Time created;
  std::optional<Event> start;  ///< each is of the last try
  std::optional<Event> end;    ///< of a job array, one that failed
  std::optional<Event> stopped;
  std::optional<Event> cancelled;  ///< its detail is what the job was a copy of
  bool is_stopped_early = false;
};

/// The folders that were asked for and exist, by id. Each is in one of the two maps.
struct Folders {
  struct Unreadable {
    std::string reason;
    bool is_another_users = false;
  };

  std::map<std::string, Record> records;
  std::map<std::string, Unreadable> unreadable;
};
/// Reads what data/login/print_records.sh printed. Throws Error for a record from a later version.
Folders parse_records(std::string_view printed);
Error unreadable_record(const std::string& id, const Folders::Unreadable& folder);

}  // namespace ml_task::slurm
