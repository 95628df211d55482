#pragma once

#include <deque>
#include <stdexcept>

#include "backends/volc/api.hpp"

// One search of the log service, read to its end within the service's limits.

namespace ml_task::volc {

inline constexpr std::size_t rows_per_page = 100;

/// Tells rows apart, and orders those of one source.
struct RowId {
  Time time;
  std::int64_t offset = 0;
  std::int64_t fingerprint = 0;

  auto operator<=>(const RowId&) const = default;
};

struct Row {
  RowId id;
  std::string text;
};

struct SearchTerms {
  std::string topic;
  std::string query;
  Time from;
  Time until;
  bool newest_first = false;
  std::function<bool(JsonView)> keep;  ///< if set, a further test of each row
};

/// The service could not give every row of a search.
struct PartialSearch : std::runtime_error {
  PartialSearch(const std::string& cause, std::vector<Row> found)
      : std::runtime_error(cause), rows(std::move(found)) {}

  std::vector<Row> rows;  ///< those of the page that fell short
};

/// How far back rows may still be arriving. It is never under the default, because looking a little
/// further back costs no waiting.
Duration unsettled_time(const Settings& settings);

/// One search of the log service. Its pages can only be had one after another, so a long search is
/// cut into spans of time that are read side by side.
class LogSearch {
 public:
  LogSearch(Api& api, SearchTerms terms);

  /// The next rows in order, which may be none. Those at the edge of a span may come twice. If it
  /// throws Error or PartialSearch, nothing is lost.
  std::vector<Row> next();
  [[nodiscard]] bool is_finished() const { return spans_.empty(); }

 private:
  struct Span {
    Time from;
    Time until;
    std::string context;
    std::vector<Row> rows;
    int pages = 0;
    std::size_t paged_rows = 0;  ///< since the context was last empty
    bool is_finished = false;
    Time first_of_page;
    Time last_of_page;
  };

  void fan_out();
  void fetch();
  [[nodiscard]] std::vector<Row> rows_in(JsonView page) const;
  void take_page(JsonView page, Span& span) const;
  /// Starts the span's paging again from its last row, unless that would be the same search.
  void narrow(Span& span) const;

  Api& api_;
  SearchTerms terms_;
  std::deque<Span> spans_;  ///< in order of time; the last one reaches to the search's end
  int pages_ = 0;
};

}  // namespace ml_task::volc
