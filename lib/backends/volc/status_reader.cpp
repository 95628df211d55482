#include "backends/volc/status_reader.hpp"

#include <algorithm>
#include <limits>

#include "backend/server_clock.hpp"
#include "backends/volc/wire_job.hpp"
#include "util/shared_start.hpp"

namespace ml_task::volc {
namespace {

constexpr std::size_t min_ids_for_a_listing = 4;
constexpr auto jobs_on_a_page = static_cast<std::size_t>(page_size);
/// How many of the missing jobs a page should hold, in a first listing and in a last resort.
constexpr std::size_t dense = 30;
constexpr std::size_t sparse = 2;
constexpr std::size_t min_found_to_guess_again = 8;
/// A job is read again after this long, even if no change was listed. That is how a deleted job is
/// noticed.
constexpr std::chrono::seconds max_time_unseen{60};
/// A change may take this long to show in a listing.
constexpr std::chrono::seconds change_lag{30};

/// Returns a filter for the span of time in which the jobs were created.
JobFilter time_span_of(const std::vector<const Job*>& jobs) {
  JobFilter filter;
  for (const Job* const job : jobs) {
    if (!job->created) {
      return {};
    }
    // Times are in whole seconds, and it is not published whether a filter includes its ends.
    filter.since = std::min(filter.since.value_or(Time::max()), *job->created - Seconds(1));
    filter.until = std::max(filter.until.value_or(Time()), *job->created + Seconds(1));
  }
  return filter;
}

/// Returns the narrowest filter that all the jobs pass, whatever their states.
JobFilter filter_around(const std::vector<const Job*>& jobs) {
  JobFilter filter = time_span_of(jobs);
  if (jobs.empty()) {
    return filter;
  }
  filter.name_part = jobs.front()->name;
  filter.queue_id = jobs.front()->queue_id;
  for (const Job* const job : jobs) {
    filter.name_part = shared_start(filter.name_part, job->name);
    if (job->queue_id != filter.queue_id) {
      filter.queue_id.clear();
    }
  }
  return filter;
}

/// Returns the states that the jobs were last seen in, of those that a listing can ask for.
Strings states_of(const std::vector<const Job*>& jobs) {
  Strings states = known_wire_states();
  std::erase_if(states, [&](const std::string& state) {
    return std::ranges::none_of(
        jobs, [&](const Job* job) { return job->progress.native_status == state; });
  });
  return states;
}

}  // namespace

std::vector<JobOrError> StatusReader::read(const Strings& ids) {
  Round round{.missing = {ids.begin(), ids.end()}, .began = server_now()};
  const std::size_t count = round.missing.size();
  const bool is_many = count >= min_ids_for_a_listing;
  const bool has_read_changes = is_many && crowded_cost_ > 0 && read_changes(round);
  round.requests = 0;
  if (is_many && count <= jobs_on_a_page && seen_.empty()) {
    // A few jobs that were submitted together are on the page that starts with the newest.
    const std::string newest = *round.missing.rbegin();
    ask_one_by_one({newest}, round);
    if (seen_.contains(newest)) {
      search(listing_for({.until = time_span_of({&seen_.at(newest).job}).until}), dense, round);
    }
  }
  search_listings(round);
  // Whatever the listings have missed, by a failure or a wrong guess, is asked for now.
  ask_one_by_one({round.missing.begin(), round.missing.end()}, round);
  if (is_many && !has_read_changes) {
    constexpr std::size_t spare_requests = 5;
    const bool is_crowded = round.requests > count / jobs_on_a_page + spare_requests;
    crowded_cost_ = is_crowded ? round.requests : 0;
  }

  std::vector<JobOrError> in_order;
  in_order.reserve(ids.size());
  for (const std::string& id : ids) {
    in_order.push_back(round.answers.at(id));
  }
  return in_order;
}

void StatusReader::take(Job job, Round& round) {
  const std::string id = job.id;
  round.missing.erase(id);
  seen_.insert_or_assign(id, Seen{job, steady_now(), round.began});
  round.answers.insert_or_assign(id, std::move(job));
}

void StatusReader::ask_one_by_one(const Strings& ids, Round& round) {
  std::vector<JobOrError> answers = reader_.get_each(ids);
  round.requests += ids.size();
  for (std::size_t i = 0; i < ids.size(); ++i) {
    round.missing.erase(ids[i]);
    seen_.erase(ids[i]);
    if (const Job* const job = std::get_if<Job>(&answers[i])) {
      seen_.emplace(ids[i], Seen{*job, steady_now(), round.began});
    }
    round.answers.insert_or_assign(ids[i], std::move(answers[i]));
  }
}

std::vector<const Job*> StatusReader::known_jobs(const Round& round) const {
  std::vector<const Job*> jobs;
  for (const std::string& id : round.missing) {
    if (const auto seen = seen_.find(id); seen != seen_.end()) {
      jobs.push_back(&seen->second.job);
    }
  }
  return jobs;
}

void StatusReader::search_listings(Round& round) {
  if (round.missing.size() < min_ids_for_a_listing) {
    return;
  }
  std::vector<const Job*> samples = known_jobs(round);
  const bool is_guess = samples.size() < round.missing.size();
  // Ids start with their time, so the first and the last probably enclose the others.
  Strings ends{*round.missing.begin(), *round.missing.rbegin()};
  std::erase_if(ends, [&](const std::string& id) { return seen_.contains(id); });
  ask_one_by_one(ends, round);
  bool has_both_ends = true;
  for (const std::string& id : ends) {
    if (seen_.contains(id)) {
      samples.push_back(&seen_.at(id).job);
    } else {
      has_both_ends = false;
    }
  }
  const std::size_t missing_before = round.missing.size();
  JobFilter narrow = filter_around(samples);
  if (is_guess) {
    // That two names such as `lr-1` and `lr-17` share a digit says nothing of the others.
    narrow.name_part.erase(narrow.name_part.find_last_not_of("0123456789") + 1);
  }
  JobFilter wide = time_span_of(samples);
  if (!has_both_ends) {
    narrow.since = narrow.until = wide.since = wide.until = std::nullopt;
  }
  const Strings states = states_of(samples);

  // The first listing is left early if it is mostly other jobs, since a state may sift those out.
  const auto needs_listing = [&] { return round.missing.size() >= min_ids_for_a_listing; };
  const bool is_exhausted = search(listing_for(narrow), dense, round);
  for (const std::string& state : states) {
    if (!is_exhausted && needs_listing()) {
      search(in_state(listing_for(narrow), state), sparse, round);
    }
  }
  if (!is_exhausted && needs_listing()) {
    search(listing_for(narrow), sparse, round);
  }
  if (!is_guess || !needs_listing()) {
    return;
  }
  // A guess from two jobs may be too narrow. If it was good for some, the rest get one of their
  // own.
  if (round.missing.size() + min_found_to_guess_again <= missing_before) {
    search_listings(round);
  } else {
    search(listing_for(wide), sparse, round);
  }
}

bool StatusReader::search(Call listing, std::size_t jobs_per_page, Round& round) {
  for (std::int64_t page = 1; !round.missing.empty(); ++page) {
    ask_for_page(page, listing);
    const Reply reply = api_.call(listing);
    ++round.requests;
    if (reply.failure) {
      return true;
    }
    const std::size_t missing_before = round.missing.size();
    const std::vector<JsonView> items = reply.value()["Items"].items();
    for (const JsonView item : items) {
      if (round.missing.contains(item["Id"].text())) {
        take(reader_.job_in(item), round);
      }
    }
    const std::int64_t total =
        reply.value()["TotalCount"].integer().value_or(std::numeric_limits<int>::max());
    if (items.size() < jobs_on_a_page || total <= page * page_size) {
      return true;
    }
    const auto pages_left = static_cast<std::size_t>((total - 1) / page_size + 1 - page);
    const std::size_t found = missing_before - round.missing.size();
    if (pages_left > 1 && std::max(found, round.missing.size() / pages_left) < jobs_per_page) {
      break;
    }
  }
  return false;
}

bool StatusReader::read_changes(Round& round) {
  const std::vector<const Job*> known = known_jobs(round);
  if (known.size() < min_ids_for_a_listing) {
    return false;
  }
  JobFilter filter = filter_around(known);
  std::set<std::string> ids;
  for (const Job* const job : known) {
    const Seen& seen = seen_.at(job->id);
    if (steady_now() - seen.seen_at > max_time_unseen) {
      return false;
    }
    filter.changed_since =
        std::min(filter.changed_since.value_or(Time::max()), seen.current_at - change_lag);
    ids.insert(job->id);
  }

  std::size_t rows_left = crowded_cost_ * jobs_on_a_page;
  const std::optional<Failure> failure = api_.list(listing_for(filter), [&](JsonView item) {
    if (ids.erase(item["Id"].text()) > 0) {
      take(reader_.job_in(item), round);
    }
    --rows_left;
    return !ids.empty() && rows_left > 0;
  });
  if (failure || rows_left == 0) {
    return false;
  }
  for (const std::string& id : ids) {
    Seen& unchanged = seen_.at(id);
    unchanged.current_at = round.began;
    round.missing.erase(id);
    round.answers.emplace(id, unchanged.job);
  }
  return true;
}

}  // namespace ml_task::volc
