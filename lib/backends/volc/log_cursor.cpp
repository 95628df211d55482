#include "backends/volc/log_cursor.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <set>

#include "backend/server_clock.hpp"
#include "backends/volc/api.hpp"
#include "backends/volc/log_query.hpp"
#include "backends/volc/log_search.hpp"
#include "backends/volc/log_topic.hpp"
#include "util/database.hpp"

namespace ml_task::volc {
namespace {

/// A search reaches this far beyond a job's life, since a node's wrong clock may stamp its lines.
constexpr std::chrono::hours clock_margin{1};
/// look_back() goes back to this long before the cursor was opened. Older rows have all arrived.
constexpr std::chrono::minutes max_log_delay{30};

/// The rows that have been returned. Past a small cache they go to a temporary file, so memory
/// stays flat however long the log is.
class SeenRows {
 public:
  SeenRows() {
    database_.run_script(
        "PRAGMA journal_mode = OFF; PRAGMA cache_size = -512; "
        "CREATE TABLE seen (time, offset, fingerprint, PRIMARY KEY (time, offset, fingerprint)) "
        "WITHOUT ROWID; BEGIN");
  }

  /// Returns false if the row was there already.
  bool add(const RowId& row) {
    database_.run(insert_, {to_unix_ms(row.time), row.offset, row.fingerprint});
    return database_.changes() > 0;
  }

  bool contains(const RowId& row) {
    return database_.integer(
               "SELECT count(*) FROM seen WHERE (time, offset, fingerprint) = (?, ?, ?)",
               {to_unix_ms(row.time), row.offset, row.fingerprint}) > 0;
  }

 private:
  Database database_{Path()};
  std::string insert_ = "INSERT OR IGNORE INTO seen VALUES (?, ?, ?)";
};

/// Returns whether the row's pod is of the job, but of another role.
bool is_of_other_role(JsonView row, const std::string& job_id, const std::string& role) {
  for (const std::string& key : row.keys()) {
    if (!contains(key, "pod_name")) {
      continue;
    }
    const std::string pod = row[key].text();
    const std::optional<InstanceName> name = parse_instance_name(pod, job_id);
    if (name && pod.starts_with(job_id) && !equal_ignoring_case(name->role, role)) {
      return true;
    }
  }
  return false;
}

/// Follows a log in passes. Each pass is one search, which overlaps the one before it.
class SearchCursor final : public LogCursor {
 public:
  SearchCursor(Api& api, std::string topic, const Job& job, LogQuery query)
      : api_(api),
        topic_(std::move(topic)),
        job_id_(job.id),
        query_(std::move(query)),
        query_text_(query_text(job.id, query_)) {
    if (query_.from) {
      start_ = *query_.from;
    } else if (job.created) {
      start_ = *job.created - clock_margin;
    }
    next_from_ = start_;
  }

  LogPage read() override {
    if (query_.newest) {
      return read_newest();
    }
    if (!pass_ || pass_->is_finished()) {
      pass_.emplace(api_, search_from(next_from_));
    }
    LogPage page;
    try {
      for (Row& row : pass_->next()) {
        take(std::move(row), page);
      }
    } catch (PartialSearch& partial) {
      std::erase_if(partial.rows, [&](const Row& row) {
        return row.id <= before_start_ || seen_.contains(row.id);
      });
      throw partial_log(partial);
    }
    page.drained = pass_->is_finished();
    if (page.drained) {
      choose_next_start();
    }
    return page;
  }

  void look_back() override {
    next_from_ = std::min(next_from_, std::max(start_, opened_ - max_log_delay));
    pass_.reset();
  }

 private:
  [[nodiscard]] SearchTerms search_from(Time from) const {
    return {.topic = topic_,
            .query = query_text_,
            .from = from,
            .until = std::max(from, query_.until.value_or(server_now() + clock_margin)),
            .keep = [this](JsonView row) { return is_ours(row); }};
  }

  /// A search can only ask for an instance's index, which roles share. So the role is tested here.
  [[nodiscard]] bool is_ours(JsonView row) const {
    const JsonView job = row["__tag__mlp_customtask__"];
    if (job.is_set() && job.text() != job_id_) {
      return false;
    }
    return !is_of_other_role(row, job_id_, query_.instance.role);
  }

  [[nodiscard]] PartialLog partial_log(const PartialSearch& partial) const {
    std::vector<LogLine> lines;
    lines.reserve(partial.rows.size());
    for (const Row& row : partial.rows) {
      lines.push_back({row.id.time, row.text, query_.instance});
    }
    return {fmt::format("the log of {} of task {} is partial\n  {}", query_.instance.text(),
                        job_id_, partial.what()),
            "try again later, or ask `logs` for less with `--start-time` and `--end-time`",
            std::move(lines)};
  }

  /// Returns the newest rows, newest first. There are fewer than `count` only if the log has no
  /// more.
  std::vector<Row> newest_rows(std::size_t count) {
    SearchTerms terms = search_from(next_from_);
    terms.newest_first = true;
    LogSearch search(api_, std::move(terms));
    std::vector<Row> rows;
    std::set<RowId> taken;
    const auto add = [&](std::vector<Row> page) {
      for (Row& row : page) {
        if (rows.size() < count && taken.insert(row.id).second) {
          rows.push_back(std::move(row));
        }
      }
    };
    try {
      while (!search.is_finished() && rows.size() < count) {
        add(search.next());
      }
    } catch (PartialSearch& partial) {
      add(std::move(partial.rows));
      rows.resize(std::min(rows.size(), *query_.newest));
      partial.rows.assign(rows.rbegin(), rows.rend());
      throw partial_log(partial);
    }
    return rows;
  }

  LogPage read_newest() {
    // It reads one row more than is wanted, because that row marks where the cursor starts.
    const std::size_t count = *query_.newest;
    std::vector<Row> rows = newest_rows(count + 1);
    query_.newest.reset();
    if (rows.size() > count) {
      before_start_ = rows[count].id;
      start_ = before_start_.time;
      next_from_ = start_;
      rows.resize(count);
    }
    LogPage page{.drained = true};
    for (auto row = rows.rbegin(); row != rows.rend(); ++row) {
      seen_.add(row->id);
      page.lines.push_back({row->id.time, std::move(row->text), query_.instance});
    }
    return page;
  }

  void take(Row row, LogPage& page) {
    if (row.id <= before_start_ || !seen_.add(row.id)) {
      return;
    }
    last_new_row_at_ = now();
    const Time previous = recent_.empty() ? Time() : recent_.back();
    recent_.push_back(std::max(row.id.time, previous));
    if (recent_.size() > max_overlap_rows) {
      recent_.pop_front();
    }
    page.lines.push_back({row.id.time, std::move(row.text), query_.instance});
  }

  /// The next pass goes a little way back, to catch late rows. It goes no further than rows usually
  /// lag, and no further than fits in one page. look_back() finds any that are later still.
  void choose_next_start() {
    if (recent_.empty()) {
      return;
    }
    const Duration lag = unsettled_time(api_.settings());
    const bool is_silent = now() - last_new_row_at_ > lag;
    if (is_silent) {
      // Any late row would have arrived by now.
      next_from_ = std::max(next_from_, recent_.back() + Duration(1));
    } else {
      next_from_ = std::max(next_from_, recent_.back() - lag);
    }
    if (recent_.size() >= max_overlap_rows) {
      next_from_ = std::max(next_from_, recent_.front());
    }
  }

  static constexpr std::size_t max_overlap_rows = rows_per_page / 2;

  Api& api_;
  std::string topic_;
  std::string job_id_;
  LogQuery query_;
  std::string query_text_;
  Time opened_ = server_now();
  RowId before_start_;  ///< rows up to it are never returned
  Time start_;
  Time next_from_;  ///< where the next pass starts
  std::optional<LogSearch> pass_;
  SeenRows seen_;
  std::deque<Time> recent_;  ///< the times of the last rows returned
  Time last_new_row_at_;
};

}  // namespace

void check_topic(Api& api, const std::string& topic) {
  LogSearch search(api, {.topic = topic,
                         .query = "__tag__mlp_customtask__:none",
                         .from = server_now() - Seconds(1),
                         .until = server_now()});
  try {
    search.next();
  } catch (const PartialSearch&) {
    return;  // the topic can be searched, which is all that was asked
  }
}

std::unique_ptr<LogCursor> open_log_cursor(Api& api, std::string topic, const Job& job,
                                           LogQuery query) {
  return std::make_unique<SearchCursor>(api, std::move(topic), job, std::move(query));
}

}  // namespace ml_task::volc
