#include "backends/volc/submission.hpp"

#include "backends/volc/older_api.hpp"
#include "backends/volc/reserved_entry.hpp"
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
  if (failure.is_other_refusal()) {
    return {ErrorKind::Refused, failure.describe(),
            "nothing was created; `--dry-run` shows the request that the platform refused"};
  }
  return failure.to_error();
}

}  // namespace

Plan make_plan(const Task& task, const QueueFacts& queue, const SubmitKey& key) {
  Task placed = task;
  placed.queue_id = queue.id;
  if (!queue.id.empty()) {
    placed.queue_name.clear();
  }
  const Json request = make_create_request(placed, queue, key);
  const Json preview = make_create_request(without_secrets(placed), queue, key);
  return {.task = placed,
          .key = key,
          .request = to_compact_json(request),
          .preview = to_indented_json(preview)};
}

std::vector<SendOutcome> send_plans(Api& api, const std::vector<Plan>& plans) {
  std::vector<Call> calls;
  calls.reserve(plans.size());
  for (const Plan& plan : plans) {
    calls.push_back(create_call(plan));
  }

  std::vector<SendOutcome> outcomes;
  // Connecting is a step of its own, because a failure here proves that nothing was sent.
  try {
    api.connection();
  } catch (const Error& error) {
    outcomes.assign(plans.size(), NotSent{error});
    return outcomes;
  }
  try {
    for (const Reply& reply : api.call_all(calls)) {
      outcomes.push_back(outcome_of_create(reply));
    }
  } catch (const Error& error) {
    outcomes.assign(plans.size(), MaybeCreated{error});  // any of the requests may have gone out
  }
  return outcomes;
}

Call create_call(const Plan& plan) {
  const bool is_older = uses_older_api(plan.task);
  return {.action = is_older ? "CreateCustomTask" : "CreateJob",
          .body = Json::parse(plan.request),
          .service = is_older ? Service::OlderPlatform : Service::Platform,
          .at_most_once = true};
}

SendOutcome outcome_of_create(const Reply& reply) {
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

}  // namespace ml_task::volc
