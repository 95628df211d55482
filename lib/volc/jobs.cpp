#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <map>
#include <set>
#include <tuple>

#include "backend/server_clock.hpp"
#include "task/secrets.hpp"
#include "volc/api.hpp"
#include "volc/older_api.hpp"
#include "volc/reserved_entry.hpp"
#include "volc/review.hpp"
#include "volc/services.hpp"
#include "volc/wire_job.hpp"

namespace ml_task::volc {
namespace {

/// For a call whose only argument is the id, so that an invalid argument can only be that.
JsonView result_about(const std::string& id, const Reply& reply) {
  if (reply.failure &&
      (reply.failure->is_not_found() || reply.failure->code.starts_with("InvalidParameter"))) {
    throw Error(ErrorKind::NotFound,
                fmt::format("there is no task `{}`\n  {}", id, reply.failure->describe()),
                "`ml_task list --all` shows the tasks; check the profile and the region too");
  }
  return reply.value();
}

Error explain_refusal(const Failure& failure) {
  if (failure.is_allowlist_refusal()) {
    return {ErrorKind::Refused,
            "this account is not on the allowlist for flexible resources\n  " + failure.describe(),
            "ask Volcengine to add it, or use a named `Flavor` with `--no-convert`"};
  }
  if (failure.action == "CreateCustomTask" && failure.is_denial()) {
    return {ErrorKind::Configuration, failure.describe(),
            "`AccessType: Private`, `AccessUsers`, BytePS and MXNet need this action of the "
            "platform's older API; ask for it to be allowed, or remove the setting"};
  }
  Error error = failure.to_error();
  if (error.kind() != ErrorKind::Other) {
    return error;
  }
  return {ErrorKind::Refused, error.what(),
          "nothing was created; `--dry-run` shows the request that the platform refused"};
}

Call create_call(const Plan& plan) {
  const bool is_older = uses_older_api(plan.task);
  return {.action = is_older ? "CreateCustomTask" : "CreateJob",
          .body = Json::parse(plan.request),
          .service = is_older ? Service::OlderPlatform : Service::Platform,
          .at_most_once = true};
}

SendOutcome outcome_of(const Reply& reply) {
  if (!reply.failure) {
    const std::string id = reply.value()["Id"].text();
    if (id.empty()) {
      return MaybeCreated{Error(ErrorKind::Unavailable, "the reply to the create has no id")};
    }
    return Created{id};
  }
  if (reply.failure->is_refusal()) {
    return Refused{explain_refusal(*reply.failure)};
  }
  if (reply.failure->may_have_acted()) {
    return MaybeCreated{reply.failure->to_error()};
  }
  return NotSent{reply.failure->to_error()};
}

Call listing(const std::string& name_part) {
  Call call{"ListJobs", {{"SortBy", "CreateTime"}, {"SortOrder", "Descend"}}};
  if (!name_part.empty()) {
    call.body["NameContains"] = name_part;
  }
  return call;
}

class VolcJobs final : public Jobs {
 public:
  VolcJobs(Api& api, const Settings& settings) : api_(api), settings_(settings) {}

  [[nodiscard]] Findings review(const Task& task) const override {
    return review_task(task, settings_);
  }

  [[nodiscard]] bool needs_named_flavors(const Task& task) const override {
    return uses_older_api(task);
  }

  [[nodiscard]] bool runs_images() const override { return !settings_.rehearsal; }

  [[nodiscard]] Plan plan(const Task& task, const QueueFacts& queue,
                          const SubmitKey& key) const override {
    api_.conceal(secrets_of(task));
    Task placed = task;
    placed.queue_id = queue.id;
    if (!queue.id.empty()) {
      placed.queue_name.clear();
    }
    return {.task = placed,
            .key = key,
            .request = to_compact_json(make_create_request(placed, queue, key)),
            .preview = to_indented_json(make_create_request(without_secrets(placed), queue, key))};
  }

  SendOutcome send(const Plan& plan) override { return send_all({plan}).front(); }

  std::vector<SendOutcome> send_all(const std::vector<Plan>& plans) override {
    std::vector<SendOutcome> outcomes;
    std::vector<Call> calls;
    std::ranges::transform(plans, std::back_inserter(calls), create_call);
    try {
      api_.connection();
    } catch (const Error& error) {
      outcomes.assign(plans.size(), NotSent{error});
      return outcomes;
    }
    try {
      std::ranges::transform(api_.call_all(calls), std::back_inserter(outcomes), outcome_of);
    } catch (const Error& error) {
      outcomes.assign(plans.size(), MaybeCreated{error});  // nothing says how far they had come
    }
    return outcomes;
  }

  [[nodiscard]] Duration shortest_poll() const override { return Duration(100); }

  std::vector<Job> find(const std::string& task_name, Time since) override {
    Call call = listing(task_name);
    call.body["CreateTimeAfter"] = format_rfc3339(since - clock_error);
    std::vector<Job> found;
    each_job(std::move(call), [&](Job job) {
      if (job.name == task_name && job.key && job.retry_of.empty()) {
        found.push_back(std::move(job));
      }
      return true;
    });
    std::ranges::sort(found, {}, [](const Job& job) { return std::tie(job.created, job.id); });
    return found;
  }

  std::vector<Job> status(const Strings& ids) override {
    std::map<std::string, Job> found = find_in_listing(ids);
    Strings rest;
    std::ranges::copy_if(ids, std::back_inserter(rest),
                         [&](const std::string& id) { return !found.contains(id); });
    std::size_t next = 0;
    each_result(rest, [&](JsonView wire) { found[rest[next++]] = job_from_wire(wire); });
    std::vector<Job> jobs;
    std::ranges::transform(ids, std::back_inserter(jobs),
                           [&](const std::string& id) { return found.at(id); });
    return jobs;
  }

  std::optional<Time> expected_retry(const std::string& id) override {
    std::optional<Time> due;
    each_result({id}, [&](JsonView wire) { due = retry_time(wire); });
    return due && server_now() < *due + settings_.retry_lag ? due : std::nullopt;
  }

  /// The platform filters by one state at a time. Asking in the order of a job's life means that a
  /// job which moves on meanwhile is met again, not missed.
  std::vector<Job> list(const JobFilter& filter) override {
    const std::size_t wanted =
        filter.limit ? filter.offset + *filter.limit : std::numeric_limits<std::size_t>::max();
    std::vector<Job> jobs;
    std::map<std::string, std::size_t> places;
    for (const std::string& state :
         filter.statuses.empty() ? Strings{""} : wire_states(filter.statuses)) {
      Call call = listing(filter.name_part);
      if (!state.empty()) {
        call.body["State"] = state;
      }
      if (!filter.queue_id.empty()) {
        call.body["ResourceQueueId"] = filter.queue_id;
      }
      if (filter.since) {
        call.body["CreateTimeAfter"] = format_rfc3339(*filter.since);
      }
      if (filter.changed_since) {
        call.body["UpdateTimeAfter"] = format_rfc3339(*filter.changed_since);
      }
      if (filter.until) {
        call.body["CreateTimeBefore"] = format_rfc3339(*filter.until);
      }
      std::size_t taken = 0;
      std::size_t ended = 0;
      each_job(std::move(call), [&](Job job) {
        ended += job.progress.has_ended() ? 1 : 0;
        if (filter.accepts(job)) {
          const std::size_t place = places.try_emplace(job.id, jobs.size()).first->second;
          jobs.resize(places.size());
          jobs[place] = std::move(job);
          ++taken;
        }
        return taken < wanted && ended != filter.most_ended;
      });
    }
    std::ranges::stable_sort(jobs, std::greater(), &Job::created);
    jobs.resize(std::min(jobs.size(), wanted));
    jobs.erase(jobs.begin(),
               jobs.begin() + static_cast<std::ptrdiff_t>(std::min(jobs.size(), filter.offset)));
    return jobs;
  }

  std::vector<JobDetails> describe(const Strings& ids) override {
    std::vector<JobDetails> all;
    each_result(ids, [&](JsonView wire) {
      JobDetails details{.job = job_from_wire(wire)};
      Task task = read_task(wire, details.left_out);
      if (!task.registry_username.empty()) {
        task.registry_token = "withheld";  // the platform may leave it out altogether
      }
      details.task = without_secrets(std::move(task));
      details.job.description = details.task.description;
      all.push_back(std::move(details));
    });
    add_older_settings(all);
    return all;
  }

  std::vector<Instance> instances(const std::string& id) override {
    std::vector<Instance> found;
    const Reply reply{.failure =
                          api_.list({"ListJobInstances", {{"JobId", id}}}, [&](JsonView item) {
                            found.push_back(instance_from_wire(item, id));
                            return true;
                          })};
    result_about(id, reply);
    std::ranges::sort(found, {},
                      [](const Instance& one) { return std::tie(one.name.role, one.name.index); });
    return found;
  }

  void cancel(const std::string& id, const std::string& copy_of) override {
    const Reply reply = api_.call({"StopJob", {{"Id", id}, {"Reason", stop_reason(copy_of)}}});
    if (reply.failure) {
      const Progress progress = status({id}).front().progress;
      if (!reply.failure->is_refusal() || reply.failure->is_denial() ||
          !(progress.has_ended() || progress.status == Status::Killing)) {
        reply.require();
      }
    }
  }

  void remove(const std::string& id) override {
    const Job job = status({id}).front();
    const Reply reply = api_.call({"DeleteJob", {{"Id", id}}});
    // It was there a moment ago, so "not found" answers a second attempt after a lost reply.
    if (reply.failure && !reply.failure->is_not_found()) {
      const Error error = reply.failure->to_error();
      throw error.kind() == ErrorKind::Other
          ? Error(error.kind(), error.what(),
                  fmt::format("its status is {}; cancel it first", job.progress.status_word()))
          : error;
    }
  }

 private:
  /// No listing takes ids, so this reads the newest jobs for as long as that is the cheaper way.
  std::map<std::string, Job> find_in_listing(const Strings& ids) {
    constexpr std::size_t fewest_ids = 4;
    constexpr std::size_t rows_worth_a_call = 25;
    const std::set<std::string> wanted(ids.begin(), ids.end());
    std::map<std::string, Job> found;
    if (wanted.size() >= fewest_ids) {
      std::size_t rows_left = wanted.size() * rows_worth_a_call;
      const std::optional<Failure> failure = api_.list(listing(""), [&](JsonView item) {
        if (const std::string id = item["Id"].text(); wanted.contains(id)) {
          found[id] = job_from_wire(item);
        }
        return found.size() < wanted.size() && --rows_left > 0;
      });
      if (failure && !failure->is_denial()) {
        throw failure->to_error();
      }
    }
    return found;
  }

  /// A task that another tool created has no reserved entry, and may be private all the same.
  void add_older_settings(std::vector<JobDetails>& all) {
    std::vector<Call> calls;
    for (const JobDetails& details : all) {
      if (!details.job.key) {
        calls.push_back({"GetCustomTask", {{"Id", details.job.id}}, Service::OlderPlatform});
      }
    }
    const std::vector<Reply> replies = api_.call_all(calls);
    auto reply = replies.begin();
    for (JobDetails& details : all) {
      if (details.job.key) {
        continue;
      }
      if (reply->failure) {
        details.left_out.emplace_back("any AccessType and Tags, which could not be read");
      } else {
        read_older_settings(reply->value(), details.task);
      }
      ++reply;
    }
  }

  void each_job(Call call, const std::function<bool(Job)>& take) {
    if (const auto failure =
            api_.list(std::move(call), [&](JsonView item) { return take(job_from_wire(item)); })) {
      throw failure->to_error();
    }
  }

  void each_result(const Strings& ids, const std::function<void(JsonView)>& take) {
    std::vector<Call> calls;
    for (const std::string& id : ids) {
      calls.push_back({"GetJob", {{"Id", id}}});
    }
    const std::vector<Reply> replies = api_.call_all(calls);
    for (std::size_t i = 0; i < ids.size(); ++i) {
      const JsonView wire = result_about(ids[i], replies[i]);
      if (!wire["Id"].has_content()) {
        throw Error(ErrorKind::Unavailable, "the reply to GetJob holds no job", "try again later");
      }
      take(wire);
    }
  }

  Api& api_;
  const Settings& settings_;
};

}  // namespace

std::unique_ptr<Jobs> make_jobs(Api& api, const Settings& settings) {
  return std::make_unique<VolcJobs>(api, settings);
}

}  // namespace ml_task::volc
