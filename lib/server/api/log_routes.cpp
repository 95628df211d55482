// The actions of the log service.

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <tuple>

#include "server/api/api_error.hpp"
#include "server/api/log_search.hpp"
#include "server/api/routes.hpp"
#include "server/state_directory.hpp"

namespace ml_task::server {
namespace {

constexpr std::int64_t default_limit = 100;
constexpr std::int64_t max_limit = 1000;
/// An account has topics of its own too, among which a client must find the platform's.
constexpr const char* other_topic = "web-access-logs";

/// The pod name's tag is our invention: the platform's own tags for a role are unpublished.
Json row_view(const LogRow& row) {
  const std::string pod = fmt::format("{}-{}-{}", row.job_id, row.role, row.index);
  // A list in braces would build a temporary array for each field, on every line of a log.
  Json::object_t view;
  view.reserve(7);
  view.emplace("__time__", to_unix_ms(row.time));
  view.emplace("__content__", row.text);
  view.emplace("__source__", pod);
  view.emplace("__package_offset__", std::to_string(row.serial));
  view.emplace("__tag__mlp_customtask__", row.job_id);
  view.emplace("__tag__role_index__", std::to_string(row.index));
  view.emplace("__tag__pod_name__", pod);
  return view;
}

/// The server searches only jobs that are named, so a query for every job gets the one that logged
/// last.
std::string with_one_job(const std::string& query, Store& store) {
  if (query != "__tag__mlp_customtask__:*") {
    return query;
  }
  const std::string id = store.job_of_newest_row();
  return id.empty() ? query : replace_all(query, "*", id);
}

/// Where a search's next page starts. The client gets it as `Context`.
struct Bookmark {
  LogPlace last_row;
  std::int64_t rows_so_far = 0;

  static std::optional<Bookmark> parse(const std::string& context) {
    const Strings parts = split(context, ':');
    if (parts.size() != 3) {
      return std::nullopt;
    }
    return Bookmark{{parse_integer(parts[0]).value_or(0), parse_integer(parts[1]).value_or(0)},
                    parse_integer(parts[2]).value_or(0)};
  }

  [[nodiscard]] std::string text() const {
    return fmt::format("{}:{}:{}", last_row.time_ms, last_row.serial, rows_so_far);
  }
};

LogSpan span_of(JsonView request, const Scenario& scenario) {
  std::int64_t end = request["EndTime"].integer().value_or(0);
  if (scenario.log_lag > Duration()) {
    end = std::min(end, to_unix_ms(now() - scenario.log_lag));
  }
  LogSpan span{.after = {request["StartTime"].integer().value_or(0), 0},
               .before = {end, std::numeric_limits<std::int64_t>::max()},
               .newest_first = request["Sort"].text() != "asc"};
  if (const std::optional<Bookmark> bookmark = Bookmark::parse(request["Context"].text())) {
    LogPlace& start = span.newest_first ? span.before : span.after;
    start = bookmark->last_row;
  }
  return span;
}

LogSearch search_of(const std::string& query, Store& store) {
  constexpr std::size_t max_size = 4096;
  constexpr std::size_t max_conditions = 30;
  LogSearch search = LogSearch::parse(with_one_job(query, store));
  if (query.size() > max_size || search.count_conditions() > max_conditions) {
    throw ApiError(400, "InvalidArgument", "A query holds at most 4 KiB and 30 conditions.");
  }
  if (search.job_ids().empty()) {
    throw ApiError(
        400, "InvalidArgument",
        "The built-in server searches only jobs that are named: add __tag__mlp_customtask__:ID.");
  }
  return search;
}

/// Returns the first `count` rows that match, of all the search's jobs together.
std::vector<LogRow> first_rows(const LogSearch& search, LogSpan span, std::int64_t count,
                               Store& store) {
  const auto comes_first = [&](const LogRow& one, const LogRow& other) {
    const auto order = std::tie(one.time, one.serial) <=> std::tie(other.time, other.serial);
    return span.newest_first ? std::is_gt(order) : std::is_lt(order);
  };
  std::vector<LogRow> rows;
  for (const std::string& id : search.job_ids()) {
    span.job_id = id;
    const std::int64_t earlier = std::ssize(rows);
    store.read_log(span, [&](LogRow row) {
      if (search.matches(row)) {
        rows.push_back(std::move(row));
      }
      return std::ssize(rows) - earlier < count;
    });
    std::ranges::inplace_merge(rows, rows.begin() + earlier, comes_first);
    rows.resize(std::min(std::ssize(rows), count));
  }
  return rows;
}

void check_topic(const std::string& topic, const Scenario& scenario) {
  if (topic == other_topic) {
    throw ApiError(400, "InvalidArgument", "The topic has no index for the query's keys.");
  }
  if (topic != server_log_topic || !scenario.has_history_logs) {
    throw ApiError(404, "TopicNotExists", "The log topic does not exist.");
  }
}

Json search_logs(Platform& platform, const Call& call) {
  check_topic(call.body["TopicId"].text(), platform.scenario);
  const std::int64_t limit = call.body["Limit"].integer().value_or(default_limit);
  if (limit < 1 || limit > max_limit || !call.body["StartTime"].integer() ||
      !call.body["EndTime"].integer()) {
    throw ApiError(400, "InvalidArgument",
                   "StartTime and EndTime are required, and Limit is 1 to 1000.");
  }
  const Scenario& scenario = platform.scenario;
  const LogSearch search = search_of(call.body["Query"].text(), platform.store);
  const std::int64_t page_rows = std::min(limit, scenario.log_rows_per_page.value_or(limit));
  Json rows = Json::array();
  Bookmark bookmark = Bookmark::parse(call.body["Context"].text()).value_or(Bookmark());
  bool is_over = true;
  for (const LogRow& row :
       first_rows(search, span_of(call.body, scenario), page_rows + 1, platform.store)) {
    if (bookmark.rows_so_far == scenario.log_paging_limit) {
      break;  // Like the real service, it then claims that there is no more.
    }
    if (std::ssize(rows) == page_rows) {
      is_over = false;
      break;
    }
    rows.push_back(row_view(row));
    bookmark.last_row = {to_unix_ms(row.time), row.serial};
    ++bookmark.rows_so_far;
  }
  return {{"ResultStatus", "complete"},
          {"Count", rows.size()},
          {"ListOver", is_over},
          {"Context", is_over ? "" : bookmark.text()},
          {"Logs", std::move(rows)}};
}

Json describe_topics(Platform& platform, const Call& /*call*/) {
  Json topics = Json::array({{{"TopicId", other_topic}, {"TopicName", "web"}}});
  if (platform.scenario.has_history_logs) {
    topics.push_back({{"TopicId", server_log_topic}, {"TopicName", "ml_platform_customtask"}});
  }
  return {{"Total", topics.size()}, {"Topics", std::move(topics)}};
}

}  // namespace

const Actions& log_actions() {
  static const Actions actions{{"SearchLogs", search_logs}, {"DescribeTopics", describe_topics}};
  return actions;
}

}  // namespace ml_task::server
