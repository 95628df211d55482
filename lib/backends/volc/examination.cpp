#include "backends/volc/examination.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "backend/server_clock.hpp"
#include "backends/volc/api.hpp"
#include "backends/volc/services.hpp"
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

/// What one request to the platform shows.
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
    const http::TrustStore trust = http::find_trust_store(environment_);
    const Path& place = trust.bundle.empty() ? trust.directory : trust.bundle;
    if (!to_.api.secure) {
      return {"CA bundle", Good, "none is needed for loopback"};
    }
    if (is_untrusted()) {
      return failed("CA bundle", reply_.failure->to_error());
    }
    return path_exists(place)
               ? Checkup{"CA bundle", Good, place}
               : Checkup{"CA bundle", Bad, "no trusted certificates were found",
                         "install the ca-certificates package, or set SSL_CERT_FILE to a bundle"};
  }

  [[nodiscard]] Checkup endpoint() const {
    if (is_untrusted()) {
      return skipped("endpoint");
    }
    return reply_.failure && !reply_.failure->is_refusal()
               ? failed("endpoint", reply_.failure->to_error())
               : Checkup{"endpoint", Good, fmt::format("{}, region {}", to_.api.url(), to_.region)};
  }

  [[nodiscard]] Checkup clock() const {
    const std::optional<Time> date = parse_http_date(http::header_value(reply_.headers, "Date"));
    if (!date) {
      return {"clock", Skipped, "not checked, because the server gave no time"};
    }
    const Duration lead = now() - *date;
    if (std::chrono::abs(lead) < std::chrono::minutes(1)) {
      return {"clock", Good, "within a minute of the server's"};
    }
    return {"clock", std::chrono::abs(lead) < clock_error ? Warning : Bad,
            fmt::format("{} {} the server's", format_duration(std::chrono::abs(lead)),
                        lead > Duration() ? "ahead of" : "behind"),
            "set this machine's time, as with `timedatectl set-ntp true`"};
  }

  [[nodiscard]] Checkup credentials() const {
    if (!reply_.failure) {
      return {"credentials", Good, "the platform accepts the keys"};
    }
    return reply_.failure->is_refusal() && reply_.failure->code != "InvalidTimestamp"
               ? failed("credentials", reply_.failure->to_error())
               : skipped("credentials");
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

Checkup examine_queue(Capacity& capacity, const std::string& default_queue) {
  try {
    if (default_queue.empty()) {
      const std::size_t count = capacity.queues().size();
      return count > 0 ? Checkup{"queue", Good,
                                 count_of(static_cast<double>(count), "queue") + " to choose from"}
                       : Checkup{"queue", Bad, "the account sees no queue in this region",
                                 "check the region, or ask to be added to a queue"};
    }
    const QueueFacts queue = capacity.read_queue({}, default_queue, Detail::Resources).facts;
    return queue.accepts_tasks
               ? Checkup{"queue", Good, fmt::format("{} ({})", queue.label(), queue.id)}
               : Checkup{"queue", Warning, queue.label() + " is paused or closed",
                         "ask its administrator, or change `DefaultQueue`"};
  } catch (const Error& error) {
    return failed("queue", error);
  }
}

Checkup examine_bucket(Api& api, const std::string& bucket, CodeStore& store) {
  try {
    static_cast<void>(store.locate(""));
    api.call({.action = "HeadBucket",
              .service = Service::Objects,
              .object = {.method = "HEAD", .bucket = bucket}})
        .require();
    return {"bucket", Good, bucket};
  } catch (const Error& error) {
    return {"bucket", bucket.empty() ? Warning : Bad,
            bucket.empty() ? "none is set, so a task cannot have a `UserCodePath`"
                           : fmt::format("`{}`: {}", bucket, error.what()),
            bucket_hint};
  }
}

Checkup examine_logs(Api& api, Logs& logs) {
  const std::string topic = api.connection().log_topic;
  try {
    logs.check_access();
    return {"log topic", Good,
            topic.empty() ? "found by searching; `ml_task configure` saves it" : topic};
  } catch (const Error& error) {
    return failed("log topic", error, topic.empty() ? Warning : Bad);
  }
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
  const bool goes_on = contact->has_succeeded();
  return {contact->proxy(),
          contact->certificates(),
          contact->endpoint(),
          contact->clock(),
          contact->credentials(),
          goes_on ? examine_queue(backend.capacity(), default_queue) : skipped("queue"),
          goes_on ? examine_bucket(api, settings.code_bucket, backend.code()) : skipped("bucket"),
          goes_on ? examine_logs(api, backend.logs()) : skipped("log topic")};
}

}  // namespace ml_task::volc
