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

/// Covers the time before a job's creation that a wrong clock could stamp on its lines.
constexpr std::chrono::hours clock_margin{1};
/// A row that is this old when it is first looked for is not looked for again.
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

  /// False if it was there already.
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

class SearchCursor final : public LogCursor {
 public:
  SearchCursor(Api& api, std::string topic, const Job& job, LogQuery query)
      : api_(api),
        topic_(std::move(topic)),
        job_id_(job.id),
        query_(std::move(query)),
        query_text_(query_text(job.id, query_)) {
    start_ = next_from_ = query_.from.value_or(job.created ? *job.created - clock_margin : Time());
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

  /// The only published tag is the index, which roles share; a pod's name tells them apart.
  [[nodiscard]] bool is_ours(JsonView row) const {
    if (const JsonView job = row["__tag__mlp_customtask__"];
        job.is_set() && job.text() != job_id_) {
      return false;
    }
    return std::ranges::none_of(row.keys(), [&](const std::string& key) {
      const auto name =
          contains(key, "pod_name") ? parse_instance_name(row[key].text(), job_id_) : std::nullopt;
      return name && row[key].text().starts_with(job_id_) &&
             !equal_ignoring_case(name->role, query_.instance.role);
    });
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

  /// Newest first. There are fewer than `count` only if the log has no more.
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
    // One more than is wanted marks where the cursor starts, even if none is.
    const std::size_t count = *query_.newest;
    std::vector<Row> rows = newest_rows(count + 1);
    query_.newest.reset();
    if (rows.size() > count) {
      before_start_ = rows[count].id;
      start_ = next_from_ = before_start_.time;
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
    last_news_ = now();
    recent_.push_back(std::max(row.id.time, recent_.empty() ? Time() : recent_.back()));
    if (recent_.size() > rows_per_page / 2) {
      recent_.pop_front();
    }
    page.lines.push_back({row.id.time, std::move(row.text), query_.instance});
  }

  /// Each pass goes a little way back for late rows: no further than they usually lag, and only as
  /// far as fits in one page. After a silence it need not go back at all. look_back() finds the
  /// rest.
  void choose_next_start() {
    if (!recent_.empty()) {
      const Duration lateness = unsettled_time(api_.settings());
      const bool is_silent = now() - last_news_ > lateness;
      next_from_ = std::max(next_from_,
                            is_silent ? recent_.back() + Duration(1) : recent_.back() - lateness);
      next_from_ =
          recent_.size() < rows_per_page / 2 ? next_from_ : std::max(next_from_, recent_.front());
    }
  }

  Api& api_;
  std::string topic_;
  std::string job_id_;
  LogQuery query_;
  std::string query_text_;
  Time opened_ = server_now();
  RowId before_start_;  ///< rows up to it are never returned
  Time start_;
  Time next_from_;
  std::optional<LogSearch> pass_;
  SeenRows seen_;
  std::deque<Time> recent_;  ///< the times of the last rows returned
  Time last_news_;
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
