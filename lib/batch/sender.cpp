#include "batch/sender.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "util/interrupt.hpp"

namespace ml_task::batch {
namespace {

constexpr std::size_t max_group_size = 256;
constexpr std::size_t min_group_size = 32;
/// A group of creates that takes longer than this holds up the polls of the members that are live.
constexpr Duration max_group_time{3000};
constexpr int max_unclear_sends = 20;
constexpr Seconds time_between_tries_for_room{30};

}  // namespace

Sender::Sender(Batch& batch, Journal& journal, Work& work, Tracker& tracker, Backend& backend,
               Events& events, const RunOptions& options)
    : batch_(batch),
      journal_(journal),
      work_(work),
      tracker_(tracker),
      backend_(backend),
      events_(events),
      options_(options),
      group_size_(backend.abilities().shares_rate_limit && !options.detaches ? min_group_size
                                                                             : max_group_size) {}

bool Sender::sends_all_at_once() const {
  return options_.detaches && backend_.abilities().caps_batches;
}

std::vector<Member*> Sender::members_to_send() {
  std::vector<Member*> members = batch_.in_phase(Phase::Pending);
  if (sends_all_at_once()) {
    return members;
  }
  const std::size_t live = batch_.tally().live;
  std::size_t cap = options_.limits.max_live.value_or(live + max_group_size);
  if (hold_ && steady_now() < hold_->until) {
    cap = std::min(cap, hold_->live);
  }
  members.resize(std::min({members.size(), cap - std::min(cap, live), group_size_}));
  members.resize(allowance_.count_fitting(members));
  return members;
}

bool Sender::send_some() {
  const std::vector<Member*> members = members_to_send();
  if (members.empty()) {
    return false;
  }
  std::vector<Plan> plans;
  plans.reserve(members.size());
  for (const Member* const member : members) {
    plans.push_back(work_.plan(*member));
  }
  throw_if_interrupted();
  // The journal must tell of each create before it goes out, in case this process is killed.
  for (Member* const member : members) {
    member->attempt.phase = Phase::Sending;
    member->attempt.sent_at = now();
    journal_.write(*member);
  }
  journal_.flush();
  const Instant began = steady_now();
  Jobs& jobs = backend_.jobs();
  const std::vector<SendOutcome> outcomes =
      sends_all_at_once() ? jobs.send_batch(plans, options_.limits.max_live) : jobs.send_all(plans);
  if (backend_.abilities().shares_rate_limit && !options_.detaches) {
    const bool is_quick = 2 * (steady_now() - began) < max_group_time;
    group_size_ =
        std::clamp(is_quick ? 2 * plans.size() : plans.size() / 2, min_group_size, max_group_size);
  }
  std::optional<Error> last_failure;
  for (std::size_t i = 0; i < members.size(); ++i) {
    if (std::optional<Error> failure = note_outcome(*members[i], outcomes[i])) {
      last_failure = std::move(failure);
    }
  }
  journal_.flush();
  throw_if_interrupted();
  if (last_failure) {
    throw Error(*last_failure);
  }
  return true;
}

std::optional<Error> Sender::note_outcome(Member& member, const SendOutcome& outcome) {
  const std::string subject = fmt::format("{} {}", batch_.kind().member_noun, member.name);
  member.attempt.sent_at = now();
  if (const auto* const created = std::get_if<Created>(&outcome)) {
    tracker_.note_created(member, created->id);
    allowance_.note_created(member);
    if (!created->warning.empty()) {
      events_.warning("plain-request", fmt::format("{}: {}", subject, created->warning));
    }
    return std::nullopt;
  }
  const auto* const refused = std::get_if<Refused>(&outcome);
  if (refused != nullptr && !refused->will_clear) {
    tracker_.note_refused(member, refused->error);
    if (refused->error.kind() == ErrorKind::Configuration) {
      return refused->error;  // Every other member would be refused too.
    }
    return std::nullopt;
  }
  const auto* const unsent = std::get_if<NotSent>(&outcome);
  if (refused != nullptr || unsent != nullptr) {
    member.attempt.phase = Phase::Pending;
    journal_.write(member);
    return unsent != nullptr ? unsent->error : wait_for_room(refused->error);
  }
  journal_.write(member);
  if (++unclear_sends_[member.name] != max_unclear_sends) {
    return std::nullopt;
  }
  return Error(ErrorKind::OutcomeUnknown, "outcome-unknown",
               fmt::format("{} was sent {} times, and no reply was clear\n  {}", subject,
                           max_unclear_sends, std::get<MaybeCreated>(outcome).error.what()));
}

std::optional<Error> Sender::wait_for_room(const Error& refusal) {
  const char* const noun = batch_.kind().member_noun;
  if (options_.detaches) {
    return Error(ErrorKind::Refused, "create-refused",
                 fmt::format("there is no room for every {} at once\n  {}", noun, refusal.what()),
                 fmt::format("without `--detach`, each {} waits for room", noun));
  }
  if (!hold_) {
    events_.note(fmt::format("the other {}s wait for room\n  {}", noun, refusal.what()));
  }
  // The user's other jobs count too, so there may be room before any member has ended.
  hold_ = {batch_.in_phase(Phase::Live).size(), steady_now() + time_between_tries_for_room};
  return std::nullopt;
}

}  // namespace ml_task::batch
