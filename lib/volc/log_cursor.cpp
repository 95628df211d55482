#include "volc/log_cursor.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>

#include "util/database.hpp"
#include "volc/api.hpp"
#include "volc/log_search.hpp"
#include "volc/log_topic.hpp"

namespace ml_task::volc {
namespace {

/// Covers the time before a job's creation that a wrong clock could stamp on its lines.
constexpr std::chrono::hours clock_margin{1};
/// A row that is this old when it is first looked for is not looked for again.
constexpr std::chrono::minutes greatest_lateness{30};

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

 private:
  Database database_{Path()};
  std::string insert_ = "INSERT OR IGNORE INTO seen VALUES (?, ?, ?)";
};

class SearchCursor final : public LogCursor {
 public:
  SearchCursor(Api& api, std::string topic, const Job& job, LogQuery query)
      : api_(api), topic_(std::move(topic)), job_id_(job.id), query_(std::move(query)) {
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
    for (Row& row : pass_->next()) {
      take(std::move(row), page);
    }
    page.drained = pass_->is_finished();
    if (page.drained) {
      choose_next_start();
    }
    return page;
  }

  void look_back() override {
    next_from_ = std::min(next_from_, std::max(start_, opened_ - greatest_lateness));
    pass_.reset();
  }

 private:
  [[nodiscard]] SearchTerms search_from(Time from) const {
    return {.topic = topic_,
            .query = fmt::format("__tag__mlp_customtask__:{} AND __tag__role_index__:{}{}", job_id_,
                                 query_.instance.index,
                                 query_.search.empty() ? "" : " AND (" + query_.search + ")"),
            .from = from,
            .until = std::max(from, query_.until.value_or(now() + clock_margin)),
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

  LogPage read_newest() {
    SearchTerms terms = search_from(next_from_);
    terms.newest_first = true;
    LogSearch search(api_, std::move(terms));
    // One more than is wanted marks where the cursor starts, even if none is.
    const std::size_t count = *query_.newest;
    std::vector<Row> rows;
    while (!search.is_finished() && rows.size() <= count) {
      std::ranges::move(search.next(), std::back_inserter(rows));
    }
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
      const bool is_silent = now() - last_news_ > usual_lateness;
      next_from_ = std::max(
          next_from_, is_silent ? recent_.back() + Duration(1) : recent_.back() - usual_lateness);
      next_from_ =
          recent_.size() < rows_per_page / 2 ? next_from_ : std::max(next_from_, recent_.front());
    }
  }

  Api& api_;
  std::string topic_;
  std::string job_id_;
  LogQuery query_;
  Time opened_ = now();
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
  LogSearch(api, {.topic = topic,
                  .query = "__tag__mlp_customtask__:none",
                  .from = now() - Seconds(1),
                  .until = now()})
      .next();
}

std::unique_ptr<LogCursor> open_log_cursor(Api& api, std::string topic, const Job& job,
                                           LogQuery query) {
  return std::make_unique<SearchCursor>(api, std::move(topic), job, std::move(query));
}

}  // namespace ml_task::volc
