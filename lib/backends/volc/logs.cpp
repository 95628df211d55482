#include <fmt/core.h>

#include "backends/volc/api.hpp"
#include "backends/volc/log_cursor.hpp"
#include "backends/volc/log_topic.hpp"
#include "backends/volc/services.hpp"

namespace ml_task::volc {
namespace {

class VolcLogs final : public Logs {
 public:
  explicit VolcLogs(Api& api) : api_(api) {}

  void check_access() override { check_topic(api_, topic("")); }

  std::unique_ptr<LogCursor> open(const Job& job, const LogQuery& query) override {
    return open_log_cursor(api_, topic(job.id), job, query);
  }

  Duration lag() override { return api_.settings().log_lag; }

 private:
  /// Returns the profile's topic, or else one found by searching. Throws Error if there is none.
  const std::string& topic(const std::string& job_id) {
    if (topic_.empty()) {
      topic_ = api_.connection().log_topic;
    }
    if (topic_.empty()) {
      topic_ = search_for_topic(job_id);
    }
    if (topic_.empty()) {
      throw Error(ErrorKind::Configuration,
                  "logs cannot be read, because no log topic holds the platform's history logs",
                  topic_hint);
    }
    return topic_;
  }

  std::string search_for_topic(const std::string& job_id) {
    try {
      return find_log_topic(api_, job_id).value_or("");
    } catch (const Error& error) {
      throw Error(error.kind(),
                  fmt::format("no log topic is set, and the account's cannot be listed\n  {}",
                              error.what()),
                  topic_hint);
    }
  }

  Api& api_;
  std::string topic_;
};

}  // namespace

std::unique_ptr<Logs> make_logs(Api& api) {
  return std::make_unique<VolcLogs>(api);
}

}  // namespace ml_task::volc
