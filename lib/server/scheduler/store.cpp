#include "server/scheduler/store.hpp"

#include <fmt/core.h>

#include "server/state_directory.hpp"

namespace ml_task::server {
namespace {

// A job's other columns repeat parts of its record, for filtering.
constexpr const char* tables = R"(
  CREATE TABLE jobs (
    number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, initial_id TEXT NOT NULL,
    name TEXT NOT NULL, queue TEXT NOT NULL, priority INTEGER NOT NULL, created INTEGER NOT NULL,
    state TEXT NOT NULL, updated INTEGER NOT NULL, live INTEGER NOT NULL, private_to TEXT NOT NULL,
    record TEXT NOT NULL);
  CREATE INDEX jobs_by_time ON jobs (created, number, private_to);
  CREATE INDEX jobs_by_state ON jobs (state, created);
  CREATE INDEX jobs_by_chain ON jobs (initial_id);
  CREATE INDEX live_jobs ON jobs (number) WHERE live;
  CREATE TABLE logs (
    serial INTEGER PRIMARY KEY, job TEXT NOT NULL, role TEXT NOT NULL, replica INTEGER NOT NULL,
    time INTEGER NOT NULL, text TEXT NOT NULL);
  CREATE INDEX logs_by_job ON logs (job, time, serial);
  CREATE TABLE workloads (id TEXT NOT NULL UNIQUE, record TEXT NOT NULL);
)";

/// A WHERE clause, with the values for its question marks. Its text values point into the query.
struct JobFilter {
  std::string sql = "WHERE private_to IN ('', ?)";
  std::vector<Database::Value> values;

  explicit JobFilter(const JobQuery& query) : values{query.user} {
    add_text("state = ?", query.state);
    add_text("instr(name, ?)", query.name_part);
    add_text("queue = ?", query.queue_id);
    if (query.priority) {
      add("priority = ?", *query.priority);
    }
    add_time("created >= ?", query.created_after);
    add_time("created <= ?", query.created_before);
    add_time("updated >= ?", query.updated_after);
    add_time("updated <= ?", query.updated_before);
  }

  void add(const char* condition, Database::Value value) {
    sql += fmt::format(" AND {}", condition);
    values.push_back(value);
  }

  void add_text(const char* condition, std::string_view text) {
    if (!text.empty()) {
      add(condition, text);
    }
  }

  void add_time(const char* condition, std::optional<Time> time) {
    if (time) {
      add(condition, to_unix_ms(*time));
    }
  }
};

LogRow log_row_of(const std::string& job_id, const Database::Row& row) {
  return {.job_id = job_id,
          .role = std::string(row.text(0)),
          .index = row.integer(1),
          .time = from_unix_ms(row.integer(2)),
          .text = std::string(row.text(3)),
          .serial = row.integer(4)};
}

}  // namespace

Store::Store(const Path& file) : database_(file) {
  const std::int64_t version = database_.integer("PRAGMA user_version");
  require_readable_state(version, file);
  is_new_ = version == 0;
  if (is_new_) {
    database_.run_script(
        fmt::format("BEGIN; {} PRAGMA user_version = {}; COMMIT", tables, state_version));
  }
}

void Store::save(const std::vector<JobRecord>& jobs, const std::vector<LogRow>& rows) {
  database_.transact([&] {
    for (const JobRecord& job : jobs) {
      database_.run(
          "INSERT INTO jobs VALUES (NULL, ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?11, ?10) "
          "ON CONFLICT (id) DO UPDATE SET priority = ?5, state = ?7, updated = ?8, live = ?9, "
          "record = ?10",
          {job.id, job.initial_id, job.spec->name, job.spec->queue_id, job.spec->priority,
           to_unix_ms(job.created), name_of(state_names, job.state), to_unix_ms(job.updated),
           job.is_live() ? 1 : 0, job.encode(),
           job.spec->is_private ? std::string_view(job.spec->creator) : ""});
    }
    const std::string insert = "INSERT INTO logs VALUES (NULL, ?, ?, ?, ?, ?)";
    for (const LogRow& row : rows) {
      database_.run(insert, {row.job_id, row.role, row.index, to_unix_ms(row.time), row.text});
    }
  });
}

void Store::remove(const std::string& id) {
  database_.transact([&] {
    database_.run("DELETE FROM jobs WHERE id = ?", {id});
    database_.run("DELETE FROM logs WHERE job = ?", {id});
    database_.run("DELETE FROM workloads WHERE id = ?", {id});
  });
}

void Store::save(const WorkloadRecord& workload) {
  database_.run("INSERT INTO workloads VALUES (?1, ?2) ON CONFLICT (id) DO UPDATE SET record = ?2",
                {workload.id, workload.encode()});
}

std::vector<WorkloadRecord> Store::workloads() {
  std::vector<WorkloadRecord> all;
  database_.run("SELECT record FROM workloads ORDER BY rowid", {}, [&](const Database::Row& row) {
    all.push_back(WorkloadRecord::decode(row.text(0)));
    return true;
  });
  return all;
}

std::optional<JobRecord> Store::find(const std::string& id) {
  std::vector<JobRecord> jobs = select("WHERE id = ?", {id});
  return jobs.empty() ? std::nullopt : std::optional(std::move(jobs.front()));
}

std::vector<JobRecord> Store::live_jobs() {
  return select("WHERE live ORDER BY number", {});
}

std::vector<JobRecord> Store::chain(const std::string& initial_id) {
  return select("WHERE initial_id = ? ORDER BY number", {initial_id});
}

JobListing Store::list(const JobQuery& query) {
  JobFilter filter(query);
  const std::int64_t total =
      database_.integer("SELECT count(*) FROM jobs " + filter.sql, filter.values);
  const std::string clauses = fmt::format("{0} ORDER BY created {1}, number {1} LIMIT ? OFFSET ?",
                                          filter.sql, query.oldest_first ? "ASC" : "DESC");
  filter.values.emplace_back(query.page.size);
  filter.values.emplace_back(query.page.offset());
  return {.jobs = select(clauses, filter.values), .total = total};
}

std::string Store::job_of_newest_row() {
  std::string id;
  database_.run("SELECT job FROM logs ORDER BY serial DESC LIMIT 1", {},
                [&](const Database::Row& row) {
                  id = row.text(0);
                  return false;
                });
  return id;
}

void Store::read_log(const LogSpan& span, const std::function<bool(LogRow)>& take) {
  const LogPlace& start = span.newest_first ? span.before : span.after;
  const LogPlace& end = span.newest_first ? span.after : span.before;
  const char* const order = span.newest_first ? "DESC" : "ASC";
  const char past_start = span.newest_first ? '<' : '>';
  const char before_end = span.newest_first ? '>' : '<';

  bool wants_more = true;
  const auto take_row = [&](const Database::Row& row) {
    wants_more = take(log_row_of(span.job_id, row));
    return wants_more;
  };
  const auto read_where = [&](const std::string& condition) {
    const std::string sql = fmt::format(
        "SELECT role, replica, time, text, serial FROM logs WHERE job = ?1 AND {0} AND "
        "time {1}= ?4 AND (time, serial) {1} (?4, ?5) ORDER BY time {2}, serial {2}",
        condition, before_end, order);
    database_.run(sql, {span.job_id, start.time_ms, start.serial, end.time_ms, end.serial},
                  take_row);
  };
  // SQLite would seek a (time, serial) pair by its time alone, and then walk through every row of
  // that millisecond again for each page. So the first millisecond gets a query of its own.
  read_where(fmt::format("time = ?2 AND serial {} ?3", past_start));
  if (wants_more) {
    read_where(fmt::format("time {} ?2", past_start));
  }
}

std::vector<JobRecord> Store::select(const std::string& clauses,
                                     const std::vector<Database::Value>& values) {
  std::vector<JobRecord> jobs;
  database_.run("SELECT record FROM jobs " + clauses, values, [&](const Database::Row& row) {
    jobs.push_back(JobRecord::decode(row.text(0)));
    return true;
  });
  return jobs;
}

}  // namespace ml_task::server
