#include "backends/volc/job_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <set>

#include "backends/volc/wire_job.hpp"

namespace ml_task::volc {
namespace {

/// Newest first, in any state.
Call listing_for(const JobFilter& filter) {
  Call call{"ListJobs", {{"SortBy", "CreateTime"}, {"SortOrder", "Descend"}}};
  if (!filter.name_part.empty()) {
    call.body["NameContains"] = filter.name_part;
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
  return call;
}

Call in_state(Call listing, const std::string& state) {
  listing.body["State"] = state;
  return listing;
}

JsonView record_in(const std::string& id, const Reply& reply) {
  const JsonView wire = result_about(id, reply);
  if (!wire["Id"].has_content()) {
    throw Error(ErrorKind::Unavailable, "the reply to GetJob holds no job", "try again later");
  }
  return wire;
}

}  // namespace

JsonView result_about(const std::string& id, const Reply& reply) {
  // An invalid argument can only be the id.
  if (reply.failure &&
      (reply.failure->is_not_found() || reply.failure->code.starts_with("InvalidParameter"))) {
    throw Error(ErrorKind::NotFound,
                fmt::format("there is no task `{}`\n  {}", id, reply.failure->describe()),
                "`ml_task list --all` shows the tasks; check the profile and the region too");
  }
  return reply.value();
}

Job JobReader::job_in(JsonView wire) const {
  Job job = job_from_wire(wire);
  job.progress.reason = api_.mask(job.progress.reason);
  return job;
}

std::vector<JobOrError> JobReader::status_of_each(const Strings& ids) {
  constexpr std::size_t min_ids_for_a_listing = 4;
  Answers answers;
  if (ids.size() >= min_ids_for_a_listing) {
    find_in_listing(ids, answers);
  }
  ask_one_by_one(ids, answers);
  std::vector<JobOrError> in_order;
  in_order.reserve(ids.size());
  for (const std::string& id : ids) {
    in_order.push_back(answers.at(id));
  }
  return in_order;
}

/// Reads back from the newest of the jobs, for as long as that is cheaper than asking for each.
/// Whatever it misses, by a failure or a wrong guess, is asked for afterwards.
void JobReader::find_in_listing(const Strings& ids, Answers& answers) {
  constexpr std::size_t rows_worth_a_call = 25;
  std::set<std::string> missing(ids.begin(), ids.end());
  // Ids start with their time, so the last in order is probably the newest.
  const std::string newest = *missing.rbegin();
  if (!created_.contains(newest)) {
    ask_one_by_one({newest}, answers);
    missing.erase(newest);
    if (const Job* const job = std::get_if<Job>(&answers.at(newest));
        job != nullptr && job->created) {
      created_[newest] = *job->created;
    }
  }
  JobFilter filter;
  if (created_.contains(newest)) {
    filter.until = created_.at(newest) + Seconds(1);
  }
  std::size_t rows_left = ids.size() * rows_worth_a_call;
  api_.list(listing_for(filter), [&](JsonView item) {
    if (const std::string id = item["Id"].text(); missing.erase(id) > 0) {
      answers.emplace(id, job_in(item));
    }
    return !missing.empty() && --rows_left > 0;
  });
}

void JobReader::ask_one_by_one(Strings ids, Answers& answers) {
  std::erase_if(ids, [&](const std::string& id) { return answers.contains(id); });
  const std::vector<Reply> replies = get_records(ids);
  for (std::size_t i = 0; i < ids.size(); ++i) {
    try {
      answers.emplace(ids[i], job_in(record_in(ids[i], replies[i])));
    } catch (const Error& error) {
      answers.emplace(ids[i], error);
    }
  }
}

std::vector<Reply> JobReader::get_records(const Strings& ids) {
  std::vector<Call> calls;
  calls.reserve(ids.size());
  for (const std::string& id : ids) {
    calls.push_back({"GetJob", {{"Id", id}}});
  }
  return api_.call_all(calls);
}

void JobReader::each_record(const Strings& ids, const std::function<void(JsonView)>& take) {
  const std::vector<Reply> replies = get_records(ids);
  for (std::size_t i = 0; i < ids.size(); ++i) {
    take(record_in(ids[i], replies[i]));
  }
}

std::vector<Job> JobReader::list(const JobFilter& filter) {
  const std::size_t wanted =
      filter.limit ? filter.offset + *filter.limit : std::numeric_limits<std::size_t>::max();
  std::vector<Job> jobs;
  std::map<std::string, std::size_t> places;
  // Each listing gets a taker of its own, which counts only that listing's jobs.
  const auto new_taker = [&]() -> Taker {
    return [&, taken = std::size_t{0}, ended = std::size_t{0}](Job job) mutable {
      ended += job.progress.has_ended() ? 1 : 0;
      if (filter.accepts(job)) {
        const std::size_t place = places.try_emplace(job.id, jobs.size()).first->second;
        jobs.resize(places.size());
        jobs[place] = std::move(job);
        ++taken;
      }
      return taken < wanted && ended != filter.max_ended;
    };
  };
  const Call listing = listing_for(filter);
  if (filter.statuses.empty()) {
    each_listed(listing, new_taker());
  }
  // In the order of a job's life, so that one which moves on meanwhile is met again, not missed.
  for (const std::string& state : wire_states(filter.statuses)) {
    each_listed(in_state(listing, state), new_taker());
  }
  if (std::ranges::count(filter.statuses, Status::Unknown) > 0) {
    each_in_unknown_state(listing, new_taker());
  }
  std::ranges::stable_sort(jobs, std::greater(), &Job::created);
  jobs.resize(std::min(jobs.size(), wanted));
  jobs.erase(jobs.begin(),
             jobs.begin() + static_cast<std::ptrdiff_t>(std::min(jobs.size(), filter.offset)));
  return jobs;
}

void JobReader::each_listed(Call call, const Taker& take) {
  if (const std::optional<Failure> failure =
          api_.list(std::move(call), [&](JsonView item) { return take(job_in(item)); })) {
    throw failure->to_error();
  }
}

/// No filter can ask for a state whose name we lack, so this goes through the newest jobs in any
/// state. It reads past the first page only if the listings' totals show that there are more.
void JobReader::each_in_unknown_state(const Call& call, const Taker& take) {
  const Strings known = known_wire_states();
  std::int64_t rows = 0;
  std::int64_t found = 0;
  std::optional<std::int64_t> expected;
  each_listed(call, [&](Job job) {
    if (std::ranges::count(known, job.progress.native_status) == 0) {
      ++found;
      if (!take(std::move(job))) {
        return false;
      }
    }
    if (++rows == page_size) {
      expected = count_in_unknown_states(call);
      // A job that changes state between the counts can seem to be in none, but rarely twice.
      if (*expected > found) {
        expected = std::min(*expected, count_in_unknown_states(call));
      }
    }
    return !expected || found < *expected;
  });
}

std::int64_t JobReader::count_in_unknown_states(const Call& call) {
  constexpr int smallest_page = 10;
  Call all = call;
  all.body.update({{"PageNumber", 1}, {"PageSize", smallest_page}});
  std::vector<Call> calls{all};
  for (const std::string& state : known_wire_states()) {
    calls.push_back(in_state(all, state));
  }
  const std::vector<Reply> replies = api_.call_all(calls);
  const auto total_of = [](const Reply& reply) {
    return reply.value()["TotalCount"].integer().value_or(0);
  };
  std::int64_t count = total_of(replies.front());
  for (std::size_t i = 1; i < replies.size(); ++i) {
    count -= total_of(replies[i]);
  }
  return count;
}

}  // namespace ml_task::volc
