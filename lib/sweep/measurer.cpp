#include "sweep/measurer.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "flows/jobs/log_follower.hpp"
#include "flows/jobs/retry_chain.hpp"

namespace ml_task::sweep {

Measurer::Measurer(Sweep& sweep, Journal& journal, Backend& backend, SweepEvents& events)
    : sweep_(sweep), journal_(journal), backend_(backend), events_(events) {
  if (sweep.metric()) {
    read_metric_ = make_metric_reader(*sweep.metric(), [&events](const std::string& warning) {
      events.messages().warning(warning);
    });
  }
}

void Measurer::note_job(const Job& job) {
  if (!sweep_.metric()) {
    return;
  }
  Log& log = logs_[job.id];
  log.job = job;
  if (job.progress.has_ended() && !log.whole_at) {
    log.whole_at = now() + time_until_log_is_whole(job.progress, backend_.logs().lag());
  }
}

bool Measurer::awaits(const Trial& trial) const {
  const Attempt& attempt = trial.attempt;
  return sweep_.metric() && attempt.phase == Phase::Over && !attempt.is_measured &&
         !attempt.id.empty() && attempt.partial_reads < max_partial_reads;
}

Duration Measurer::time_until_logs_are_whole() const {
  Time latest = now();
  for (const auto& [id, log] : logs_) {
    latest = std::max(latest, log.whole_at.value_or(latest));
  }
  return latest - now();
}

void Measurer::measure(bool includes_live) {
  // A partial read takes seconds, so a service that gives nothing else is not asked about them all.
  constexpr int max_partial_in_a_row = 5;
  int partial_in_a_row = 0;
  bool follows = includes_live;
  for (Trial& trial : sweep_.trials()) {
    const Attempt& attempt = trial.attempt;
    if (!logs_.contains(attempt.id)) {
      continue;
    }
    Log& log = logs_.at(attempt.id);
    const bool is_due = awaits(trial) && now() >= log.whole_at.value_or(Time());
    const bool is_followed = follows && attempt.progress.launched && !attempt.is_stopped_early &&
                             attempt.partial_reads == 0;
    try {
      if (is_due && partial_in_a_row == max_partial_in_a_row) {
        note_partial(trial);
      } else if (is_due) {
        read_whole(trial, log.job);
        partial_in_a_row = 0;
      } else if (is_followed) {
        read_new_lines(trial, log);
      }
    } catch (const PartialLog& partial) {
      if (is_due) {
        ++partial_in_a_row;
        note_partial(trial);
      } else {
        follows = false;  // The next round tries again.
      }
      if (!has_warned_) {
        has_warned_ = true;
        events_.messages().warning(partial.what());
      }
    }
  }
  journal_.flush();
}

/// Reads from the log's start, because a followed log may have had a late line out of order.
void Measurer::read_whole(Trial& trial, const Job& job) {
  Curve curve = curve_of_earlier_tries(job);
  if (!is_deleted(job)) {
    read_into(curve, *open(job));
  }
  trial.attempt.curve = std::move(curve);
  trial.attempt.is_measured = true;
  logs_.erase(trial.attempt.id);
  journal_.write(trial);
  events_.trial_changed(sweep_, trial);
}

void Measurer::read_new_lines(Trial& trial, Log& log) {
  if (is_deleted(log.job)) {
    return;
  }
  if (!log.cursor) {
    trial.attempt.curve = curve_of_earlier_tries(log.job);
    log.cursor = open(log.job);
  }
  read_into(trial.attempt.curve, *log.cursor);
}

void Measurer::note_partial(Trial& trial) {
  trial.attempt.curve = {};
  if (++trial.attempt.partial_reads == max_partial_reads) {
    events_.trial_changed(sweep_, trial);
  }
}

Curve Measurer::curve_of_earlier_tries(const Job& job) {
  Curve curve;
  for (const Job& earlier : earlier_tries_of(job, backend_.jobs())) {
    read_into(curve, *open(earlier));
  }
  return curve;
}

std::unique_ptr<LogCursor> Measurer::open(const Job& job) {
  return backend_.logs().open(job, {.instance = choose_instance(job, "")});
}

void Measurer::read_into(Curve& curve, LogCursor& cursor) const {
  LogPage page;
  while (!page.drained) {
    page = cursor.read();
    for (const LogLine& line : page.lines) {
      if (const std::optional<double> value = read_metric_(line.text)) {
        curve.add(*value);
      }
    }
  }
}

void require_whole_logs(const Sweep& sweep) {
  const auto first = std::ranges::find_if(sweep.trials(), &Trial::has_partial_log);
  if (first == sweep.trials().end()) {
    return;
  }
  const auto count = std::ranges::count_if(sweep.trials(), &Trial::has_partial_log);
  throw Error(
      ErrorKind::Unavailable,
      fmt::format("no winner can be named, because the log is partial or unread for {}, such as {}",
                  count_of(static_cast<double>(count), "trial"), first->name),
      fmt::format("`sweep results {}` reads those logs again; no trial has to run again",
                  sweep.name()));
}

}  // namespace ml_task::sweep
