#include "volc/log_search.hpp"

#include <algorithm>

#include "volc/log_cursor.hpp"
#include "volc/log_topic.hpp"

namespace ml_task::volc {
namespace {

constexpr std::size_t most_spans = 12;
constexpr int pages_before_fanning_out = 3;
/// Just under a whole number, since a span's last page takes as long as a full one.
constexpr double pages_per_span = 7.7;
constexpr std::size_t most_rows_ahead = 16 * rows_per_page;

}  // namespace

LogSearch::LogSearch(Api& api, SearchTerms terms)
    : api_(api), terms_(std::move(terms)), spans_{{terms_.from, terms_.until}} {}

std::vector<Row> LogSearch::next() {
  if (spans_.front().rows.empty() && !spans_.front().is_finished) {
    fan_out();
    fetch();
  }
  std::vector<Row> rows = std::exchange(spans_.front().rows, {});
  if (spans_.front().is_finished) {
    spans_.pop_front();
  }
  return rows;
}

/// The last page tells how dense the log is. Time in which rows may still arrive is not cut, so
/// that they keep their order.
void LogSearch::fan_out() {
  const Span& last = spans_.back();
  const Duration width =
      std::chrono::ceil<Duration>((last.last_of_page - last.first_of_page) * pages_per_span);
  if (spans_.size() > 1 || pages_ < pages_before_fanning_out || width <= Duration()) {
    return;
  }
  const Time settled = std::min(terms_.until, now() - usual_lateness);
  std::deque<Span> spans;
  Time from = last.last_of_page;
  for (; spans.size() + 1 < std::min(most_spans, api_.most_parallel()) && from + width < settled;
       from += width) {
    spans.push_back({from, from + width});  // it is not published whether the end is included
  }
  if (!spans.empty()) {
    spans.push_back({from, terms_.until});
    spans_ = std::move(spans);
  }
}

void LogSearch::fetch() {
  std::vector<Span*> asked;
  std::vector<Call> calls;
  for (Span& span : spans_) {
    // One page of the last span shows where the log goes on, and how densely.
    const bool has_enough =
        &span == &spans_.back() ? span.pages > 0 : span.rows.size() >= most_rows_ahead;
    if (!span.is_finished && (&span == &spans_.front() || !has_enough)) {
      asked.push_back(&span);
      calls.push_back({.action = "SearchLogs",
                       .body = {{"TopicId", terms_.topic},
                                {"Query", terms_.query},
                                {"StartTime", to_unix_ms(span.from)},
                                {"EndTime", to_unix_ms(span.until)},
                                {"Limit", rows_per_page},
                                {"Sort", terms_.newest_first ? "desc" : "asc"},
                                {"Context", span.context}},
                       .service = Service::Logs});
    }
  }
  const std::vector<Reply> replies = api_.call_all(calls);
  for (std::size_t i = 0; i < replies.size(); ++i) {
    if (replies[i].failure && replies[i].failure->is_not_found()) {
      throw Error(ErrorKind::Configuration, replies[i].failure->describe(), topic_hint);
    }
    take_page(replies[i].value(), *asked[i]);
    ++pages_;
  }
}

void LogSearch::take_page(JsonView page, Span& span) const {
  const std::vector<JsonView> wires = page["Logs"].items();
  for (const JsonView& wire : wires) {
    span.last_of_page = from_unix_ms(wire["__time__"].integer().value_or(0));
    span.first_of_page = &wire == wires.data() ? span.last_of_page : span.first_of_page;
    if (!terms_.keep || terms_.keep(wire)) {
      Row row{.id = {.time = span.last_of_page,
                     .offset = wire["__package_offset__"].integer().value_or(0)},
              .text = wire["__content__"].text()};
      row.id.fingerprint = static_cast<std::int64_t>(std::hash<std::string>()(
          wire["__source__"].text() + wire["__context_flow__"].text() + row.text));
      span.rows.push_back(std::move(row));
    }
  }
  const std::string context = page["Context"].text();
  span.is_finished = page["ListOver"].flag() || context.empty() || context == span.context;
  span.context = context;
  ++span.pages;
}

}  // namespace ml_task::volc
