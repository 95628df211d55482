#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "backend/server_clock.hpp"
#include "backends/volc/api.hpp"
#include "backends/volc/job_reader.hpp"
#include "backends/volc/older_api.hpp"
#include "backends/volc/reserved_entry.hpp"
#include "backends/volc/review.hpp"
#include "backends/volc/services.hpp"
#include "backends/volc/wire_job.hpp"
#include "task/secrets.hpp"

namespace ml_task::volc {
namespace {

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

/// Whether a refusal to stop the job says no more than that there is nothing left to stop.
bool is_harmless(const Failure& failure, const Job& job) {
  return failure.is_refusal() && !failure.is_denial() &&
         (job.progress.has_ended() || job.progress.status == Status::Killing);
}

class VolcJobs final : public Jobs {
 public:
  VolcJobs(Api& api, const Settings& settings) : api_(api), settings_(settings) {}

  [[nodiscard]] Findings review(const Task& task) const override {
    return review_task(task, settings_);
  }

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

  std::vector<Job> find(const std::string& task_name, Time since) override {
    std::vector<Job> found =
        list({.name_part = task_name, .since = since - clock_error, .keep = [&](const Job& job) {
                return job.name == task_name && job.key && job.retry_of.empty();
              }});
    std::ranges::sort(found, {}, [](const Job& job) { return std::tie(job.created, job.id); });
    return found;
  }

  std::vector<Job> status(const Strings& ids) override {
    std::vector<Job> jobs;
    for (JobOrError& answer : status_of_each(ids)) {
      if (const Error* const error = std::get_if<Error>(&answer)) {
        throw Error(*error);
      }
      jobs.push_back(std::get<Job>(std::move(answer)));
    }
    return jobs;
  }

  std::vector<JobOrError> status_of_each(const Strings& ids) override {
    return reader_.status_of_each(ids);
  }

  std::optional<Time> expected_retry(const std::string& id) override {
    std::optional<Time> due;
    reader_.each_record({id}, [&](JsonView wire) { due = retry_time(wire); });
    return due && server_now() < *due + settings_.retry_lag ? due : std::nullopt;
  }

  std::vector<Job> list(const JobFilter& filter) override { return reader_.list(filter); }

  std::vector<JobDetails> describe(const Strings& ids) override {
    std::vector<JobDetails> all;
    reader_.each_record(ids, [&](JsonView wire) {
      JobDetails details{.job = reader_.job_in(wire)};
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

  Failures stop(const Strings& ids, const StopReason& reason) override {
    std::vector<Call> calls;
    for (const std::string& id : ids) {
      calls.push_back({"StopJob", {{"Id", id}, {"Reason", stop_reason_text(reason)}}});
    }
    const std::vector<Reply> replies = api_.call_all(calls);

    Failures failures(ids.size());
    std::vector<std::size_t> refused;
    Strings refused_ids;
    for (std::size_t i = 0; i < ids.size(); ++i) {
      if (const std::optional<Failure>& failure = replies[i].failure) {
        failures[i] = failure->to_error();
        if (failure->is_refusal()) {
          refused.push_back(i);
          refused_ids.push_back(ids[i]);
        }
      }
    }
    // The platform's codes are unpublished, so the job's status tells what a refusal meant.
    const std::vector<JobOrError> answers = status_of_each(refused_ids);
    for (std::size_t k = 0; k < refused.size(); ++k) {
      const std::size_t i = refused[k];
      if (const Error* const error = std::get_if<Error>(&answers[k])) {
        failures[i] = *error;
      } else if (is_harmless(*replies[i].failure, std::get<Job>(answers[k]))) {
        failures[i].reset();
      }
    }
    return failures;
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

  Api& api_;
  const Settings& settings_;
  JobReader reader_{api_};
};

}  // namespace

std::unique_ptr<Jobs> make_jobs(Api& api, const Settings& settings) {
  return std::make_unique<VolcJobs>(api, settings);
}

}  // namespace ml_task::volc
