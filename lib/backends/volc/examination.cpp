#include "backends/volc/examination.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "backend/server_clock.hpp"
#include "backends/volc/api.hpp"
#include "backends/volc/own_bucket.hpp"
#include "http/proxy.hpp"
#include "http/trust.hpp"

namespace ml_task::volc {
namespace {

using enum Checkup::Result;

Checkup failed(const char* name, const Error& error, Checkup::Result result = Bad) {
  return {name, result, error.what(), error.hint()};
}

Checkup skipped(const char* name) {
  return {name, Skipped, "not checked, because of the problem above"};
}

/// Sends one request to the platform, and tells what its reply shows about each part of the set-up.
class FirstContact {
 public:
  FirstContact(Api& api, const Variables& environment)
      : to_(api.connection()),
        environment_(environment),
        reply_(api.call({"ListJobs", {{"PageSize", 10}}})) {}

  [[nodiscard]] bool has_succeeded() const { return !reply_.failure; }

  [[nodiscard]] Checkup proxy() const {
    const std::optional<http::Proxy> proxy = http::find_proxy(to_.api, environment_);
    if (proxy && is_unreachable() && !is_untrusted()) {
      return {"proxy", Bad, fmt::format("nothing got through {}", proxy->describe()),
              fmt::format("correct {}, or add {} to no_proxy", proxy->variable, to_.api.authority)};
    }
    return {"proxy", Good, proxy ? proxy->describe() : "none is used"};
  }

  [[nodiscard]] Checkup certificates() const {
    if (!to_.api.secure) {
      return {"CA bundle", Good, "none is needed for loopback"};
    }
    if (is_untrusted()) {
      return failed("CA bundle", reply_.failure->to_error());
    }
    const http::TrustStore trust = http::find_trust_store(environment_);
    if (!path_exists(trust.path())) {
      return {"CA bundle", Bad, "no trusted certificates were found",
              "install the ca-certificates package, or set SSL_CERT_FILE to a bundle"};
    }
    return {"CA bundle", Good, trust.path()};
  }

  [[nodiscard]] Checkup endpoint() const {
    if (is_untrusted()) {
      return skipped("endpoint");
    }
    if (reply_.failure && !reply_.failure->is_refusal()) {
      return failed("endpoint", reply_.failure->to_error());
    }
    return {"endpoint", Good, fmt::format("{}, region {}", to_.api.url(), to_.region)};
  }

  [[nodiscard]] Checkup clock() const {
    const std::optional<Time> date = parse_http_date(http::header_value(reply_.headers, "Date"));
    if (!date) {
      return {"clock", Skipped, "not checked, because the server gave no time"};
    }
    const Duration offset = now() - *date;
    const Duration distance = std::chrono::abs(offset);
    if (distance < std::chrono::minutes(1)) {
      return {"clock", Good, "within a minute of the server's"};
    }
    const char* const direction = offset > Duration() ? "ahead of" : "behind";
    return {"clock", distance < clock_error ? Warning : Bad,
            fmt::format("{} {} the server's", format_duration(distance), direction),
            "set this machine's time, as with `timedatectl set-ntp true`"};
  }

  [[nodiscard]] Checkup credentials() const {
    const std::string from = to_.key_origin.empty() ? "" : " from " + to_.key_origin;
    if (!reply_.failure) {
      return {"credentials", Good, "the platform accepts the keys" + from};
    }
    if (reply_.failure->is_refusal() && reply_.failure->code != "InvalidTimestamp") {
      const Error error = reply_.failure->to_error();
      return {"credentials", Bad, fmt::format("with the keys{}, {}", from, error.what()),
              error.hint()};
    }
    return skipped("credentials");
  }

 private:
  [[nodiscard]] bool is_unreachable() const { return reply_.failure && reply_.failure->transport; }
  [[nodiscard]] bool is_untrusted() const {
    return is_unreachable() && !reply_.failure->transport->transient;
  }

  Connection to_;
  const Variables& environment_;
  Reply reply_;
};

Checkup examine_queue_list(Capacity& capacity) {
  const std::size_t count = capacity.queues().size();
  if (count == 0) {
    return {"queue", Bad, "the account sees no queue in this region",
            "check the region, or ask to be added to a queue"};
  }
  return {"queue", Good, count_of(static_cast<double>(count), "queue") + " to choose from"};
}

Checkup examine_queue(Capacity& capacity, const std::string& default_queue) {
  try {
    if (default_queue.empty()) {
      return examine_queue_list(capacity);
    }
    const QueueFacts queue = capacity.read_queue({}, default_queue, Detail::Resources).facts;
    if (!queue.accepts_tasks) {
      return {"queue", Warning, queue.label() + " is paused or closed",
              "ask its administrator, or change `DefaultQueue`"};
    }
    return {"queue", Good, fmt::format("{} ({})", queue.label(), queue.id)};
  } catch (const Error& error) {
    return failed("queue", error);
  }
}

Checkup examine_bucket(Api& api) {
  try {
    OwnBucket bucket(api);
    bucket.check();
    return {"bucket", Good, bucket.name()};
  } catch (const Error& error) {
    const bool is_set = !api.settings().code_bucket.empty();
    return {
        "bucket", is_set ? Bad : Warning,
        fmt::format("{}\nso a task cannot have a `UserCodePath`, or copy its log", error.what()),
        error.hint()};
  }
}

Checkup examine_logs(Api& api, Logs& logs, bool has_bucket) {
  const std::string topic = api.connection().log_topic;
  const LogChoice source = api.settings().log_choice;
  if (source == LogChoice::Bucket) {
    return {"log topic", Skipped, "not needed, because the profile has `Logs: bucket`"};
  }
  try {
    logs.check_access();
    return {"log topic", Good,
            topic.empty() ? "found by searching; `ml_task configure` saves it" : topic};
  } catch (const Error& error) {
    const bool copies =
        has_bucket && source == LogChoice::Auto && error.kind() == ErrorKind::Configuration;
    const char* const effect =
        copies ? "so tasks copy their logs to the bucket; the logs of restricted tasks, and of "
                 "those that other tools submit, cannot be read"
               : "so no log can be read";
    return {"log topic", topic.empty() || copies ? Warning : Bad,
            fmt::format("{}\n{}", error.what(), effect), error.hint()};
  }
}

/// Returns a warning for each right that is missing, of those that no other check needs.
std::vector<Checkup> examine_rights(Api& api) {
  struct Right {
    Call call;
    const char* effect;
  };
  const Json page{{"PageSize", 10}};
  const std::vector<Right> rights{
      {{.action = "GetCallerIdentity", .service = Service::Identity},
       "`--mine` and `cancel` with a filter do not work, and `CodeBucket` must be set"},
      {{"ListResourceQueues", page}, "a queue must be given by its id"},
      {{"ListInstanceTypes", page}, "named flavors are neither checked nor converted"},
      {{"ListDevInstances", page}, "the `devbox` commands do not work"},
      {{"ListServices", page}, "the `service` commands do not work"},
      {{.action = "ListBuckets", .service = Service::Objects, .object = {.method = "GET"}},
       "`configure` cannot list the account's buckets"}};
  std::vector<Call> calls;
  std::ranges::transform(rights, std::back_inserter(calls), &Right::call);
  const std::vector<Reply> replies = api.call_all(calls);
  std::vector<Checkup> missing;
  for (std::size_t i = 0; i < rights.size(); ++i) {
    const std::optional<Failure>& failure = replies[i].failure;
    if (failure && failure->is_denial()) {
      missing.push_back({"right", Warning,
                         fmt::format("{} is denied, so {}", calls[i].action, rights[i].effect),
                         failure->to_error().hint()});
    }
  }
  return missing;
}

}  // namespace

std::vector<Checkup> examine_setup(Api& api, const Settings& settings, Backend& backend,
                                   const std::string& default_queue) {
  std::optional<FirstContact> contact;
  try {
    contact.emplace(api, settings.client.environment);
  } catch (const Error& error) {
    return {failed("credentials", error),
            skipped("proxy"),
            skipped("CA bundle"),
            skipped("endpoint"),
            skipped("clock"),
            skipped("queue"),
            skipped("bucket"),
            skipped("log topic")};
  }
  std::vector<Checkup> checkups{contact->proxy(), contact->certificates(), contact->endpoint(),
                                contact->clock(), contact->credentials()};
  if (contact->has_succeeded()) {
    checkups.push_back(examine_queue(backend.capacity(), default_queue));
    const Checkup bucket = examine_bucket(api);
    checkups.insert(checkups.end(),
                    {bucket, examine_logs(api, backend.logs(), bucket.result == Good)});
    std::ranges::move(examine_rights(api), std::back_inserter(checkups));
  } else {
    checkups.insert(checkups.end(), {skipped("queue"), skipped("bucket"), skipped("log topic")});
  }
  return checkups;
}

}  // namespace ml_task::volc
