#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "server/scheduler/job_record.hpp"
#include "server/scheduler/workloads.hpp"
#include "util/database.hpp"

// Keeps the server's jobs, workloads and logs in SQLite, and queries them.

namespace ml_task::server {

struct Page {
  std::int64_t number = 1;
  std::int64_t size = 10;

  [[nodiscard]] std::int64_t offset() const { return (number - 1) * size; }
};

struct JobQuery {
  std::string user;  ///< other users' private jobs are left out
  std::string state;
  std::string name_part;
  std::string queue_id;
  std::optional<std::int64_t> priority;
  std::optional<Time> created_after;
  std::optional<Time> created_before;
  std::optional<Time> updated_after;
  std::optional<Time> updated_before;
  bool oldest_first = false;
  Page page;
};

struct JobListing {
  std::vector<JobRecord> jobs;
  std::int64_t total = 0;
};

/// A row's place in the order of a log.
struct LogPlace {
  std::int64_t time_ms = 0;
  std::int64_t serial = 0;
};

/// The rows between two places, neither included.
struct LogSpan {
  std::string job_id;
  LogPlace after;
  LogPlace before;
  bool newest_first = false;
};

/// Whatever a call has stored is kept, even if the server is killed straight after it.
class Store {
 public:
  explicit Store(const Path& file);

  /// Stores all or nothing.
  void save(const std::vector<JobRecord>& jobs, const std::vector<LogRow>& rows = {});
  void save(const WorkloadRecord& workload);
  /// Deletes a job with its log, or a workload.
  void remove(const std::string& id);

  /// Returns whether this server created the database.
  [[nodiscard]] bool is_new() const { return is_new_; }
  std::vector<WorkloadRecord> workloads();

  std::optional<JobRecord> find(const std::string& id);
  /// Returns them in the order of their creation.
  std::vector<JobRecord> live_jobs();
  /// Returns the first job of a retry chain, and its retries.
  std::vector<JobRecord> chain(const std::string& initial_id);
  JobListing list(const JobQuery& query);
  /// Returns the id of the job that logged last, or an empty string if none has logged.
  std::string job_of_newest_row();
  /// Hands each row to `take`, until that returns false.
  void read_log(const LogSpan& span, const std::function<bool(LogRow)>& take);

 private:
  std::vector<JobRecord> select(const std::string& clauses,
                                const std::vector<Database::Value>& values);

  Database database_;
  bool is_new_ = false;
};

}  // namespace ml_task::server
