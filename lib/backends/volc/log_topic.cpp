#include "backends/volc/log_topic.hpp"

#include <algorithm>

#include "backend/server_clock.hpp"
#include "backends/volc/api.hpp"

namespace ml_task::volc {
namespace {

struct Topic {
  std::string id;
  bool has_likely_name = false;
};

bool is_likely_name(const std::string& topic_name) {
  const std::string name = to_lower(topic_name);
  return contains(name, "customtask") || contains(name, "custom_task") ||
         contains(name, "custom-task");
}

Call listing(const char* action, const std::string& project, std::size_t page = 1) {
  Call call{.action = action,
            .service = Service::Logs,
            .query = {{"PageNumber", std::to_string(page)}, {"PageSize", "100"}}};
  if (!project.empty()) {
    call.query.push_back({"ProjectId", project});
  }
  return call;
}

std::optional<Failure> list_topics(Api& api, const std::string& project,
                                   std::vector<Topic>& topics) {
  std::int64_t seen = 0;
  for (std::size_t page = 1;; ++page) {
    const Reply reply = api.call(listing("DescribeTopics", project, page));
    const std::vector<JsonView> items = JsonView(reply.result)["Topics"].items();
    for (const JsonView item : items) {
      topics.push_back({.id = item["TopicId"].text(),
                        .has_likely_name = is_likely_name(item["TopicName"].text())});
    }
    seen += std::ssize(items);
    const std::int64_t total = JsonView(reply.result)["Total"].integer().value_or(0);
    if (items.empty() || seen >= total) {
      return reply.failure;
    }
  }
}

/// The vendor's SDKs disagree on whether topics can be listed without naming a project.
std::vector<Topic> all_topics(Api& api) {
  std::vector<Topic> topics;
  std::optional<Failure> failure = list_topics(api, "", topics);
  if (failure && failure->is_other_refusal()) {
    const Reply projects = api.call(listing("DescribeProjects", ""));
    failure = projects.failure;
    for (const JsonView project : JsonView(projects.result)["Projects"].items()) {
      list_topics(api, project["ProjectId"].text(), topics);
    }
  }
  if (failure) {
    throw failure->to_error();
  }
  return topics;
}

/// Returns the id of the first topic with recent rows of the job, which may be `*` for any job.
std::optional<std::string> first_with_rows(Api& api, const std::vector<Topic>& topics,
                                           const std::string& job) {
  constexpr std::chrono::days recent{30};
  std::vector<Call> searches;
  searches.reserve(topics.size());
  for (const Topic& topic : topics) {
    searches.push_back({"SearchLogs",
                        {{"TopicId", topic.id},
                         {"Query", "__tag__mlp_customtask__:" + job},
                         {"StartTime", to_unix_ms(server_now() - recent)},
                         {"EndTime", to_unix_ms(server_now())},
                         {"Limit", 1}},
                        Service::Logs});
  }
  const std::vector<Reply> replies = api.call_all(searches);
  for (std::size_t i = 0; i < topics.size(); ++i) {
    // A topic that lacks the tag refuses the search.
    const std::vector<JsonView> rows = JsonView(replies[i].result)["Logs"].items();
    if (!rows.empty() && rows.front()["__tag__mlp_customtask__"].is_set()) {
      return topics[i].id;
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> find_log_topic(Api& api, const std::string& job_id) {
  const std::vector<Topic> topics = all_topics(api);
  if (!job_id.empty()) {
    if (std::optional<std::string> topic = first_with_rows(api, topics, job_id)) {
      return topic;
    }
  }
  if (std::optional<std::string> topic = first_with_rows(api, topics, "*")) {
    return topic;
  }
  for (const Topic& topic : topics) {
    if (topic.has_likely_name) {
      return topic.id;
    }
  }
  return std::nullopt;
}

}  // namespace ml_task::volc
