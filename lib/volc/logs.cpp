#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <set>
#include <tuple>

#include "volc/api.hpp"
#include "volc/log_topic.hpp"
#include "volc/services.hpp"

// Logs come from the log service, which holds the platform's history logs. It can only search a
// span of time, so following a log means searching again and again.

namespace ml_task::volc {
namespace {

constexpr std::size_t rows_per_page = 100;
/// How long after a later row a row may still arrive.
constexpr Duration lateness{10'000};
/// Covers the time before a job's creation that a wrong clock could stamp on its lines.
constexpr std::chrono::hours clock_margin{1};

/// Tells rows apart, and orders those of one source.
struct RowId {
  Time time;
  std::int64_t offset = 0;
  std::size_t fingerprint = 0;

  auto operator<=>(const RowId&) const = default;
};

struct Row {
  RowId id;
  std::string text;
};

/// One search, a page at a time.
struct Search {
  std::string topic;
  std::string query;
  Time from;
  Time until;
  bool newest_first = false;
  std::string context;
  bool finished = false;
};

Reply next_page(Api& api, Search& search) {
  Reply reply = api.call({.action = "SearchLogs",
                          .body = {{"TopicId", search.topic},
                                   {"Query", search.query},
                                   {"StartTime", to_unix_ms(search.from)},
                                   {"EndTime", to_unix_ms(search.until)},
                                   {"Limit", rows_per_page},
                                   {"Sort", search.newest_first ? "desc" : "asc"},
                                   {"Context", search.context}},
                          .service = Service::Logs});
  if (reply.failure && reply.failure->is_not_found()) {
    throw Error(ErrorKind::Configuration, reply.failure->describe(), topic_hint);
  }
  const std::string context = reply.value()["Context"].text();
  search.finished =
      reply.value()["ListOver"].flag() || context.empty() || context == search.context;
  search.context = context;
  return reply;
}

class SearchCursor final : public LogCursor {
 public:
  SearchCursor(Api& api, std::string topic, const Job& job, LogQuery query)
      : api_(api), topic_(std::move(topic)), job_id_(job.id), query_(std::move(query)) {
    floor_.time = query_.from.value_or(job.created ? *job.created - clock_margin : Time());
  }

  LogPage read() override {
    if (query_.newest) {
      LogPage page = read_newest(*query_.newest);
      query_.newest.reset();
      return page;
    }
    if (!pass_ || pass_->finished) {
      pass_ = search_from(floor_.time);
    }
    LogPage page;
    for (Row& row : fetch(*pass_)) {
      if (row.id >= floor_ && seen_.insert(row.id).second) {
        page.lines.push_back({row.id.time, std::move(row.text)});
      }
    }
    page.drained = pass_->finished;
    raise_floor(page.drained);
    return page;
  }

 private:
  using Clock = std::chrono::steady_clock;

  [[nodiscard]] Search search_from(Time from) const {
    return {.topic = topic_,
            .query = fmt::format("__tag__mlp_customtask__:{} AND __tag__role_index__:{}{}", job_id_,
                                 query_.instance.index,
                                 query_.search.empty() ? "" : " AND (" + query_.search + ")"),
            .from = from,
            .until = std::max(from, query_.until.value_or(now() + clock_margin))};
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

  std::vector<Row> fetch(Search& search) {
    const Reply reply = next_page(api_, search);
    std::vector<Row> rows;
    for (const JsonView wire : reply.value()["Logs"].items()) {
      if (is_ours(wire)) {
        Row row{.id = {.time = from_unix_ms(wire["__time__"].integer().value_or(0)),
                       .offset = wire["__package_offset__"].integer().value_or(0)},
                .text = wire["__content__"].text()};
        row.id.fingerprint = std::hash<std::string>()(wire["__source__"].text() +
                                                      wire["__context_flow__"].text() + row.text);
        rows.push_back(std::move(row));
      }
    }
    return rows;
  }

  LogPage read_newest(std::size_t count) {
    Search search = search_from(floor_.time);
    search.newest_first = true;
    // One more than is wanted marks where the cursor stands, even if none is.
    std::vector<Row> rows;
    while (!search.finished && rows.size() <= count) {
      std::ranges::move(fetch(search), std::back_inserter(rows));
    }
    if (rows.size() > count) {
      floor_ = rows[count].id;
      seen_.insert(floor_);
      rows.resize(count);
    }
    LogPage page{.drained = true};
    for (auto row = rows.rbegin(); row != rows.rend(); ++row) {
      seen_.insert(row->id);
      page.lines.push_back({row->id.time, std::move(row->text)});
    }
    return page;
  }

  /// Gives up on rows that are later than `lateness`, by their stamps or by our own clock. That
  /// bounds both what is remembered and what each pass reads again.
  void raise_floor(bool pass_finished) {
    if (seen_.empty()) {
      return;
    }
    const Time newest = seen_.rbegin()->time;
    Time settled = newest - lateness;
    if (pass_finished) {
      passes_.emplace_back(Clock::now(), newest);
      for (; passes_.front().first + lateness < passes_.back().first; passes_.pop_front()) {
        settled = std::max(settled, passes_.front().second);
      }
    }
    floor_ = std::max(floor_, RowId{.time = settled});
    seen_.erase(seen_.begin(), seen_.lower_bound(floor_));
  }

  Api& api_;
  std::string topic_;
  std::string job_id_;
  LogQuery query_;
  std::optional<Search> pass_;
  RowId floor_;           ///< rows before it are never returned
  std::set<RowId> seen_;  ///< the rows from the floor on that have been returned
  std::deque<std::pair<Clock::time_point, Time>> passes_;  ///< when each ended, and its newest row
};

class VolcLogs final : public Logs {
 public:
  explicit VolcLogs(Api& api) : api_(api) {}

  void check_access() override {
    Search search{.topic = topic(""),
                  .query = "__tag__mlp_customtask__:none",
                  .from = now() - Seconds(1),
                  .until = now()};
    next_page(api_, search);
  }

  std::unique_ptr<LogCursor> open(const Job& job, const LogQuery& query) override {
    return std::make_unique<SearchCursor>(api_, topic(job.id), job, query);
  }

  /// The built-in server has every line of a job before it reports the job's end.
  Duration lag() override {
    return api_.connection().log_service.is_loopback() ? Duration() : lateness;
  }

 private:
  const std::string& topic(const std::string& job_id) {
    if (topic_.empty()) {
      topic_ = api_.connection().log_topic;
    }
    try {
      topic_ = topic_.empty() ? find_log_topic(api_, job_id).value_or("") : topic_;
    } catch (const Error& error) {
      throw Error(error.kind(),
                  fmt::format("no log topic is set, and the account's cannot be listed\n  {}",
                              error.what()),
                  topic_hint);
    }
    if (topic_.empty()) {
      throw Error(ErrorKind::Configuration,
                  "logs cannot be read, because no log topic holds the platform's history logs",
                  topic_hint);
    }
    return topic_;
  }

  Api& api_;
  std::string topic_;
};

}  // namespace

std::unique_ptr<Logs> make_logs(Api& api) {
  return std::make_unique<VolcLogs>(api);
}

}  // namespace ml_task::volc
