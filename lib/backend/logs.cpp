#include "backend/logs.hpp"

#include <algorithm>

#include "backend/server_clock.hpp"

namespace ml_task {
namespace {

class GroupOfOne final : public GroupCursor {
 public:
  GroupOfOne(std::size_t source, std::unique_ptr<LogCursor> cursor)
      : source_(source), cursor_(std::move(cursor)) {}

  [[nodiscard]] std::vector<std::size_t> sources() const override { return {source_}; }

  GroupPage read() override {
    LogPage page = cursor_->read();
    std::vector<std::size_t> sources(page.lines.size(), source_);
    return {std::move(page.lines), std::move(sources), page.drained};
  }

  void look_back() override { cursor_->look_back(); }

 private:
  std::size_t source_;
  std::unique_ptr<LogCursor> cursor_;
};

}  // namespace

GroupCursors Logs::open_all(const std::vector<LogSource>& sources, const LogQuery& query) {
  GroupCursors cursors;
  LogQuery of_one = query;
  for (std::size_t i = 0; i < sources.size(); ++i) {
    of_one.instance = sources[i].instance;
    cursors.push_back(std::make_unique<GroupOfOne>(i, open(*sources[i].job, of_one)));
  }
  return cursors;
}

Findings Logs::arrange(Task& /*task*/, bool is_needed) {
  if (is_needed) {
    check_access();
  }
  return {};
}

Duration time_until_log_is_whole(const Progress& ended, Duration lag) {
  // The time of the end and the server's clock are each known only to a second.
  constexpr std::chrono::seconds rounding{2};
  if (!ended.finished) {
    return lag;
  }
  return std::clamp<Duration>(*ended.finished + rounding + lag - server_now(), Duration(), lag);
}

}  // namespace ml_task
